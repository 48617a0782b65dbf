"""The regression-based model of Adrian, Crump and Moench (2013)."""
