"""Checks that the data meet what the model assumes, and the warnings where they do not."""
