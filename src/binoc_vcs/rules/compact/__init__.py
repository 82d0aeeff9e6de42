"""Say it once."""
