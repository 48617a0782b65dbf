"""The `scenarios` command and its report."""
