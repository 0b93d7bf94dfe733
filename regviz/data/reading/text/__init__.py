"""Bytes to lines, and lines to cells."""
