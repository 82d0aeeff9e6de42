"""Renderers know no verbs: they read summaries, tags, claims, table counts and blocks."""
