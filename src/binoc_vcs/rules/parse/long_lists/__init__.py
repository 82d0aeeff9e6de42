"""Stream the records of a large JSON document, or of JSON Lines, as a table."""
