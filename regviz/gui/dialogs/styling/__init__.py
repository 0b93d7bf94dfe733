"""Controls for the words and the axes of a figure."""
