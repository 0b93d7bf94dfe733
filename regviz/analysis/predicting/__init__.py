"""A fit applied to other rows, forwards and backwards, with its intervals."""
