"""What shows only across tables and folders: rows that moved, and leaks between splits."""
