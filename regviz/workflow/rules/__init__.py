"""The rules for what a user leaves unsaid. `workflow/edits.py` lists them in their order."""
