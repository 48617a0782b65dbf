"""The hidden factor's report and charts."""
