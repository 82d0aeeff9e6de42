"""Thin parsers, a file per format. Each imports its library when it first reads a file."""
