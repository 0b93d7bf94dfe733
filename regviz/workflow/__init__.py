"""From what the user asks for, opens or edits to settings."""
