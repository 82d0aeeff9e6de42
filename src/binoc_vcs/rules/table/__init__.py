"""A table's edits, and the words that state them."""
