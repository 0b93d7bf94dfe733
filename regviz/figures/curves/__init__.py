"""Curves over the data along one input, for every plot that draws them."""
