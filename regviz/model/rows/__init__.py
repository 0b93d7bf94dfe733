"""Which rows a model has, and what part each of them plays."""
