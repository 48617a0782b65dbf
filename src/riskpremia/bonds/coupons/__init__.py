"""Coupon bonds and portfolios: their files, cash flows and values."""
