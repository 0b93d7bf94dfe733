"""Fitting a figure to the room that a renderer has, and reducing it to a few simple shapes."""
