"""The natural rate's report and charts."""
