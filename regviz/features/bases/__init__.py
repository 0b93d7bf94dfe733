"""The bases, one file each."""
