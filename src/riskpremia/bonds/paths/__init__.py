"""Simulated paths of the whole curve, for any bond model."""
