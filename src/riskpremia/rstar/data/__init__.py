"""What only the natural rate reads: intraday quotes, events and published estimates."""
