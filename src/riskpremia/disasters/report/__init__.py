"""The disaster model's report and charts."""
