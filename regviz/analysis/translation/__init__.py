"""The same fit in the words of other tools."""
