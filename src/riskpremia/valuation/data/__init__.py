"""Prices and payouts, and their readers."""
