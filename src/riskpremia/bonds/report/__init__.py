"""The term premium's report and charts."""
