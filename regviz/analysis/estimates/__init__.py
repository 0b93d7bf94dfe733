"""Coefficients, effects and differences, with their errors and tests."""
