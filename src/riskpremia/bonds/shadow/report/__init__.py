"""What the shadow-rate model adds to the term premium report."""
