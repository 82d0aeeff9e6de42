"""Stata, SPSS and SAS, with their variable and value labels."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any

from binoc_vcs.rules.parse import typed
from binoc_vcs.sdk import Artifact, Context, Descriptor, Item, Node, UnreadableError
from binoc_vcs.sdk.data import TABLE, Table, column_names
from binoc_vcs.sdk.data.artifacts import Batch
from binoc_vcs.sdk.items import IN_MEMORY

_READERS = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
SUFFIXES = tuple(_READERS)
_XPORT_RECORD = 80
_BATCH_CELLS = 2_000_000


class Statistics:
    descriptor = Descriptor(
        name="binoc.parse.stats", suffixes=SUFFIXES, formats=(TABLE,), data=True
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        item = node.item
        _, meta = _read(item, metadataonly=True)
        size = item.local_path().stat().st_size
        if _reader(item)[1] == "read_xport" and size % _XPORT_RECORD:
            raise UnreadableError("the SAS file is cut short")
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
    for offset in count(0, step):
        columns, _ = _read(item, row_offset=offset, row_limit=step)
        cells = ([None if v != v else typed.cell(v) for v in column] for column in columns.values())
        rows = list(zip(*cells, strict=True))
        yield rows
        if len(rows) < step:
            return


def _reader(item: Item) -> tuple[str, str]:
    return _READERS["." + item.name.lower().rpartition(".")[2]]


def _read(item: Item, **options: Any) -> Any:
    format, function = _reader(item)
    try:
        import pyreadstat
    except ImportError as error:
        raise UnreadableError(
            f"{format} files need the `stats` extra of binoc-vcs. Run `pip install pyreadstat`"
        ) from error
    if function != "read_xport":
        options["user_missing"] = True  # one missing-value code can change to another
    read = getattr(pyreadstat, function)
    try:
        return read(str(item.local_path()), output_format="dict", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise UnreadableError(f"it is not a {format} file, or is cut short ({error})") from error
