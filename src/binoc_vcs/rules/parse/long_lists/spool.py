"""Keep the cells of many records in a temporary file, so that their JSON is parsed only once."""

from __future__ import annotations

import io
import os
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter, methodcaller
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from binoc_vcs.rules.parse.long_lists.batches import encoder
from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import NULL, Cell
from binoc_vcs.sdk.data.records import Record
from binoc_vcs.sdk.data.sparse import is_sparse

_ABSENT = msgspec.UNSET


class Spool:
    """Calling it gives the rows so far, with a column for each field."""

    def __init__(self) -> None:
        self.kinds: dict[str, set[type]] = {}
        """The types of each field's values. Fields are in the order in which they first came."""
        # It is open only while in use, as a table may have more shards than a process has files.
        handle, name = tempfile.mkstemp(prefix="binoc-")
        os.close(handle)
        self._path = Path(name)
        weakref.finalize(self, self._path.unlink, missing_ok=True)
        self._rows = self._cells = 0
        self._batches: list[tuple[int, int]] = []
        """The bytes and the rows of each."""

    def add(self, records: Sequence[Record], fields: Counter[str]) -> bool:
        """Keep some records, given how many of them have each field.

        False if the table turns out too sparse for data frames. The spool is then of no use.
        """
        self._cells += fields.total()
        self._rows += len(records)
        if is_sparse(self._cells, self._rows * len(self.kinds.keys() | fields)):
            return False
        columns = {}
        for field, count in fields.items():
            get = (
                itemgetter(field) if count == len(records) else methodcaller("get", field, _ABSENT)
            )
            values = list(map(get, records))
            kinds = set(map(type, values))
            self.kinds.setdefault(field, set()).update(kinds - {type(_ABSENT)})
            columns[field] = _cells(values, kinds)
        data = io.BytesIO()
        frame = pl.DataFrame({str(n): columns[f] for n, f in enumerate(self.kinds) if f in columns})
        frame.write_ipc(data, compression="lz4")
        with self._path.open("ab") as file:
            self._batches.append((file.write(data.getbuffer()), len(records)))
        return True

    def __call__(self) -> Iterator[pl.DataFrame]:
        names = list(map(str, range(len(self.kinds))))
        with self._path.open("rb") as file:
            for size, rows in self._batches:
                stored = pl.read_ipc(file.read(size)).to_dict()
                missing = pl.Series(dtype=pl.String).clear(rows)
                yield pl.DataFrame({name: stored.get(name, missing) for name in names})


def _cells(values: list[Any], kinds: set[type]) -> pl.Series:
    """Spell a column as `records.table` would, without a call in Python for each plain value."""
    if kinds == {str}:
        return pl.Series(values, dtype=pl.String)
    if kinds <= {int, msgspec.Raw, bool}:
        split: pl.Series = pl.Series([_compact(values)[1:-1]]).str.split(",")[0]
        return split
    return pl.Series([_SPELLERS.get(type(v), _compact)(v) for v in values], dtype=pl.String)


def _compact(value: Any) -> str:
    return encoder.encode(value).decode()


def _nested(value: Any) -> str:
    try:
        return msgspec.json.format(encoder.encode(value), indent=0).decode()
    except msgspec.DecodeError:  # it holds NaN, so it came from the exact parser
        return documents.canonical(value)


_SPELLERS: dict[type, Callable[[Any], Cell]] = {
    str: str,
    dict: _nested,
    list: _nested,
    type(None): lambda _: NULL,
    type(_ABSENT): lambda _: None,
}
