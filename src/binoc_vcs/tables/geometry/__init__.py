"""Geometries in the cells of a table: what each is, and how two versions differ."""
