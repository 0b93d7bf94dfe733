"""What the user changes about a finished figure: its words, ranges, scales and page."""
