"""Named parameters: their starting values and their search."""
