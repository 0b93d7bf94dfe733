"""The penalties, one file each. No other code asks which penalty it has."""
