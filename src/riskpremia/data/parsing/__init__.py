"""From the files that people keep to tables, curves and surveys."""
