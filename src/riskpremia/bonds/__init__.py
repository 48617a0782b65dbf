"""No-arbitrage models of the yield curve."""
