"""Open archives. Members are read when they are needed and never written out by name."""
