"""Parquet, Arrow and Avro."""

from __future__ import annotations

from binoc_vcs.sdk import Artifact, Context, Descriptor, Item, Node
from binoc_vcs.sdk.data import TABLE, Table

_PARQUET = (".parquet", ".pq")
_AVRO = (".avro",)
SUFFIXES = (*_PARQUET, *_AVRO, ".arrow", ".arrows", ".feather", ".ipc")
_BATCH_CELLS = 500_000
"""Batches of this size keep the cost of each call small beside its work."""
_LARGE_CELLS = 50_000
"""Beyond this, cells stay in polars, which is loaded anyway, and do not become Python objects."""


class Columnar:
    descriptor = Descriptor(
        name="binoc.parse.columnar", suffixes=SUFFIXES, formats=(TABLE,), data=True
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        return Artifact(TABLE, self.descriptor.name, read(node.item))


def read(item: Item) -> Table:
    name = item.name.lower()
    sizes = {"batch_cells": _BATCH_CELLS, "large_cells": _LARGE_CELLS}
    if name.endswith(_AVRO):
        from binoc_vcs.rules.parse.avro import records

        return records.table(item, **sizes)
    from binoc_vcs.rules.parse.arrow import files, parquet, reader

    file = parquet.ParquetFile(item) if name.endswith(_PARQUET) else files.ArrowFile(item)
    return reader.table(file, **sizes)
