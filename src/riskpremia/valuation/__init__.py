"""Expected returns and growth behind a price-payout ratio."""
