"""The plots of named parameters: their estimates, and the error against them."""
