"""Coefficients, predictions and plotted numbers as tables."""
