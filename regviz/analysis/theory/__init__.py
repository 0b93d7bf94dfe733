"""The numbers behind the pictures of the theory."""
