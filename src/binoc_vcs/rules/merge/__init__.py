"""Merge the bytes of delimited text and JSON Lines, by a plan from `tables.merge`."""
