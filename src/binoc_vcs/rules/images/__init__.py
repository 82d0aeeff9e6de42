"""Images: their size, mode, format, pixels and metadata."""
