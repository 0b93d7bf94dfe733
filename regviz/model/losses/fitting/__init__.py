"""The ways to an optimum under a loss other than squared error."""
