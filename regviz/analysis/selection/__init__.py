"""Estimating errors, and choosing among fits by them."""
