"""The valuation's report and charts."""
