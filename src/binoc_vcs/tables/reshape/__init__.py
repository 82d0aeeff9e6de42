"""Bring two versions of a table that hold the same values in different shapes into one shape."""
