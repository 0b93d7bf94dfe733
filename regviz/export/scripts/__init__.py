"""Python and R scripts that make the same fit."""
