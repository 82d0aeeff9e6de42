"""Read the rows of a table in batches, and tell what the text of a cell means."""
