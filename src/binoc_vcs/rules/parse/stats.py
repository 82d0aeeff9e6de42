"""Stata, SPSS and SAS, with their variable and value labels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from binoc_vcs.rules.faults import is_about_content
from binoc_vcs.rules.parse import typed
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Item,
    Node,
    UnreadableError,
    UnsupportedError,
)
from binoc_vcs.sdk.data import TABLE, Table, column_names
from binoc_vcs.sdk.data.artifacts import Batch
from binoc_vcs.sdk.items import IN_MEMORY, reading

_READERS = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
SUFFIXES = tuple(_READERS)
_XPORT_RECORD = 80
"""A SAS transport file is made of records of so many bytes."""
_BATCH_CELLS = 2_000_000
"""Each batch opens the file again, so batches are large."""
_FIRST_ROWS = 5000
"""The first batch is small all the same, as often only the top of a table is wanted."""
_START = 32
_ENCRYPTED = b"ENCRYPTEDSAV"
_LACKING = re.compile("unsupported (compression|character set)|requested encoding")


class Statistics:
    descriptor = Descriptor(
        name="binoc.parse.stats", suffixes=SUFFIXES, formats=(TABLE,), data=True
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        item = node.item
        _, meta = _read(item, metadataonly=True)
        size = item.local_path().stat().st_size
        if _reader(item)[1] == "read_xport" and size % _XPORT_RECORD:
            raise DamagedError("the SAS file is cut short")
        table = Table(
            columns=column_names(meta.column_names),
            read=lambda: _batches(item, 1 + _BATCH_CELLS // max(1, len(meta.column_names))),
            format=_reader(item)[0],
            large=size > IN_MEMORY,
            types={name: _type_name(meta, name) for name in meta.column_names},
            about={"label": meta.file_label, "notes": list(meta.notes)},
            about_columns={
                name: {
                    "label": meta.column_names_to_labels.get(name),
                    "missing values": meta.missing_ranges.get(name, []),
                    "value labels": {
                        typed.cell(v): text
                        for v, text in meta.variable_value_labels.get(name, {}).items()
                    },
                }
                for name in meta.column_names
            },
        )
        return Artifact(TABLE, self.descriptor.name, table)


def _type_name(meta: Any, name: str) -> str:
    display = (meta.original_variable_types.get(name) or "").lower()
    dated = display.startswith("%t") or "date" in display or "time" in display
    return "date" if dated else str(meta.readstat_variable_types[name])


def _batches(item: Item, step: int) -> Iterator[Batch]:
    offset = 0
    for size in chain([min(step, _FIRST_ROWS)], repeat(step)):
        columns, _ = _read(item, row_offset=offset, row_limit=size)
        cells = ([None if v != v else typed.cell(v) for v in column] for column in columns.values())
        rows = list(zip(*cells, strict=True))
        yield rows
        if len(rows) < size:
            return
        offset += size


def _reader(item: Item) -> tuple[str, str]:
    return _READERS["." + item.name.lower().rpartition(".")[2]]


def _read(item: Item, **options: Any) -> Any:
    format, function = _reader(item)
    try:
        import pyreadstat
    except ImportError as error:
        raise UnsupportedError(
            f"{format} files need the `stats` extra of binoc-vcs. Run `pip install pyreadstat`"
        ) from error
    if function != "read_xport":
        options["user_missing"] = True  # one missing-value code can change to another
    read = getattr(pyreadstat, function)
    with reading(item):
        try:
            return read(str(item.local_path()), output_format="dict", **options)
        except Exception as error:
            if not is_about_content(error):
                raise
            raise _diagnosed(item, error) from error


def _diagnosed(item: Item, error: Exception) -> UnreadableError:
    format = _reader(item)[0]
    with item.open() as stream:
        start = stream.read(_START)
    if _ENCRYPTED in start:
        return UnsupportedError(f"the {format} file is encrypted with a password")
    # ReadStat takes any file that it does not know for an unsupported version.
    newer = start.startswith(b"<stata_dta>") and "version" in str(error)
    if newer or isinstance(error, UnicodeError | OverflowError) or _LACKING.search(str(error)):
        return UnsupportedError(f"it uses a feature of {format} that is not read ({error})")
    return DamagedError(f"it is not a {format} file, or is cut short ({error})")
