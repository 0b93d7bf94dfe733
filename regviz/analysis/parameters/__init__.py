"""What is reported about named parameters."""
