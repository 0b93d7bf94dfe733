"""One fit, at one place on its path: its coefficients and their errors."""
