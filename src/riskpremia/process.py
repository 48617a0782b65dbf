"""Whether this process runs the command, and so no code of a user's."""

OWN_PROCESS = "RISKPREMIA_OWN_PROCESS"  # an environment variable, so that workers inherit it
