"""Compiling the kernels, caching them, and the linear algebra that they share."""
