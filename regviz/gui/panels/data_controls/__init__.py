"""The controls of the Data section. Each part adds its rows, and says which of them apply."""
