"""Parquet, Arrow and Feather. pyarrow decodes them, and polars spells plain values in bulk.

polars is never given a file: it misreads some valid ones, and prints a Rust panic for others.
"""

import os

# Arrow's own allocator would keep a second stock of free memory beside that of polars.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
