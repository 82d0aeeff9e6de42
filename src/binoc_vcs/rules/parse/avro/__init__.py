"""Avro container files, which fastavro decodes."""
