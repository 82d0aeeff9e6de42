"""A table that is kept in several files: find them, read them as one, and explain the change."""
