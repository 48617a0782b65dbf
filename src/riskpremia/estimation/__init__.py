"""Parameters, objectives, the search for their maximum, and inference on the result."""
