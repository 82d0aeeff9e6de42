"""Find, load, validate and fingerprint the config."""
