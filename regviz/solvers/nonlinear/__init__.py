"""Least squares with parameters that do not enter linearly."""
