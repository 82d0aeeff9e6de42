"""Revisions, objects and notes. No other package runs git."""
