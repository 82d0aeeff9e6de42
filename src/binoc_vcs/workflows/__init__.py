"""One file per command. Workflows return values and never print."""
