"""The plots of the Theory page."""
