"""The correspondence engine. It knows items, links and edits, and no format."""
