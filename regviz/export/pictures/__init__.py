"""Figures as PNG, SVG, PDF and GIF, drawn with matplotlib."""
