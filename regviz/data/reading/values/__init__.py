"""What the cells mean: numbers, dates, words and missing values."""
