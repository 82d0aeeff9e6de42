"""A section of a changelog: what matters most comes first, and the length is bounded."""
