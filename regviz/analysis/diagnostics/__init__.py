"""How well one fit describes its rows, and how sure it is."""
