"""From settings and rows to one fit."""
