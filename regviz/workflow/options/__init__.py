"""Checking the options that the command line and the Python API take."""
