"""Where the table lies among the lines, and what its columns are called."""
