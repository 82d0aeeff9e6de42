"""Stream the list of records in a large JSON document, as a table."""
