"""The report of `riskpremia inflation`."""
