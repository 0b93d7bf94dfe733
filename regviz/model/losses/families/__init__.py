"""What two losses have in common: the robust ones, and those of the exponential family."""
