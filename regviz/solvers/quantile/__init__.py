"""Quantile regression with lasso and ridge terms, solved exactly."""
