"""Standard errors of least-squares coefficients: classical, robust, and by subject."""
