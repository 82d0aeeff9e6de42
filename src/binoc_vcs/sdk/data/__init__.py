"""Tables, documents and identity, for plugins. The names in `__all__` are public."""

from binoc_vcs.sdk.data.artifacts import (
    COLLECTION,
    DOCUMENT,
    TABLE,
    Table,
    TablePart,
    column_names,
)
from binoc_vcs.sdk.data.semantics import table_settings

__all__ = [
    "COLLECTION",
    "DOCUMENT",
    "TABLE",
    "Table",
    "TablePart",
    "column_names",
    "table_settings",
]
