"""Shapefiles, DBF, GeoPackage and GeoParquet, and the words for geometry."""
