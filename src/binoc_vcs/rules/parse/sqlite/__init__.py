"""SQLite databases: their tables, their whole schema, and the journals beside them."""
