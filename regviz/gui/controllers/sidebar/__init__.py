"""What the column of controls does: edits, thumbnails, and the check of a filter."""
