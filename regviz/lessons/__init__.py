"""Lessons: their TOML files, their text and glossary, and telling when a task is done."""
