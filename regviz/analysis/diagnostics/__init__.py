"""Checks of how well a fit describes its rows."""
