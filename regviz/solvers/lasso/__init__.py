"""The exact lasso path."""
