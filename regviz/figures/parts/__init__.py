"""Parts that several plots share: rows, groups, pins, the path and the words on a fit."""
