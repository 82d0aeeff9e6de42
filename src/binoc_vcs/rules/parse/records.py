"""The records of a JSON or YAML document, as a table with a column per top-level field."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from binoc_vcs.rules import decoding
from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.rules.parse import typed
from binoc_vcs.sdk import Artifact, Context, Descriptor, Node, UnreadableError
from binoc_vcs.sdk.data import (
    DOCUMENT,
    TABLE,
    Table,
    column_names,
    documents,
    records,
    table_settings,
)
from binoc_vcs.sdk.data.artifacts import NULL, Batch, Cell
from binoc_vcs.sdk.data.sparse import Sparse, is_sparse

JSON_SUFFIXES = (".json", ".geojson", ".jsonld")
YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (*JSON_SUFFIXES, *YAML_SUFFIXES)
Record = dict[str, Any]
Path = tuple[str, ...]
_BATCH = 20_000
_MANY_NAMED = 5
"""An object of fewer records is more likely a config with a section for each environment."""


class Records:
    descriptor = Descriptor(name="binoc.parse.records", suffixes=SUFFIXES, formats=(TABLE,))

    def parse(self, node: Node, context: Context) -> Artifact | None:
        document = context.artifact(node, DOCUMENT)
        if document is None:
            return None
        root, declared = document.value, table_settings(node, context).parse.records_path
        path = _obvious_path(root) if declared is None else _declared_path(root, declared)
        if path is None:
            return None
        held, encoding = _at(root, path), decoding.require(node.item)
        format = "YAML" if node.item.name.lower().endswith(YAML_SUFFIXES) else "JSON"
        found = of_map(held, format) if isinstance(held, dict) else of_list(held, format)
        about = _without(root, path) if path else {}
        found = replace(found, about=about, form=encoding.form, guesses=encoding.guesses)
        return Artifact(TABLE, self.descriptor.name, found, data=bool(held))


def of_list(rows: list[Record], format: str) -> Table:
    if rows and all(row.get("type") == "Feature" and "geometry" in row for row in rows):
        rows = list(map(_feature, rows))
    return table(lambda: rows, format, None, large=False)


def of_map(named: Record, format: str) -> Table:
    """An object's values as rows, with their names for a key."""
    rows = records.of_map(named)
    found = table(lambda: rows, format, None, large=False)
    return replace(records.NamedRecords(**vars(found)), key=(records.NAME_COLUMN,))


def place_of_records(found: Table) -> Path:
    """Where in its document a table of this rule's lies."""

    def places(value: Any, path: Path) -> Iterator[Path]:
        for name, inner in value.items() if isinstance(value, dict) else ():
            yield from (
                [(*path, name)] if inner is records.PLACEHOLDER else places(inner, (*path, name))
            )

    return next(places(found.about, ()), ())


def table(
    each: Callable[[], Iterable[Record]], format: str, encoding: Encoding | None, *, large: bool
) -> Table:
    kinds: dict[str, set[type]] = {}
    shapes = Counter((tuple(r), tuple(map(type, r.values()))) for r in each())
    for shape in shapes:
        for field, kind in zip(*shape, strict=True):
            kinds.setdefault(field, set()).add(kind)
    places = {field: place for place, field in enumerate(kinds)}
    cells = sum(len(fields) * count for (fields, _), count in shapes.items())
    sparse = is_sparse(cells, shapes.total() * len(places))

    def read() -> Iterator[Batch]:
        rows: Iterator[Sequence[Cell]]
        if sparse:
            held = ({places[f]: c for f in r if (c := _cell(r[f])) is not None} for r in each())
            rows = (Sparse(row, len(places)) for row in held)
        else:
            rows = ([_cell(record[f]) if f in record else None for f in kinds] for record in each())
        while batch := list(islice(rows, _BATCH)):
            yield batch

    columns = column_names(kinds)
    return Table(
        columns=columns,
        read=read,
        format=format,
        large=large,
        types=typed.column_types(columns, kinds.values()),
        form=encoding.form if encoding else {},
        ordered_columns=False,
        guesses=encoding.guesses if encoding else (),
    )


def _cell(value: Any) -> Cell:
    return NULL if value is None else typed.cell(value)


def _obvious_path(root: Any) -> Path | None:
    """The path to a document's records: its root, or its one list of them if that is most of it."""
    if records.is_list(root):
        fields = Counter(chain.from_iterable(root))
        return () if not fields or 2 * max(fields.values()) > len(root) else None
    if not isinstance(root, dict):
        return None
    if len(root) >= _MANY_NAMED and records.is_map(root) and not _has_one_list(root):
        return ()
    inner = [(k, j) for k, value in root.items() if isinstance(value, dict) for j in value]
    paths: list[Path] = [
        p for p in [*((k,) for k in root), *inner] if records.is_list(_at(root, p))
    ]
    paths = [path for path in paths if _at(root, path)] or paths
    if len(paths) != 1:
        return None
    rows, rest = _at(root, paths[0]), documents.canonical(_without(root, paths[0]))
    dominant = (
        not rows or len(rows) >= records.MANY or 2 * len(documents.canonical(rows)) >= len(rest)
    )
    return paths[0] if dominant else None


def _has_one_list(root: Record) -> bool:
    return (
        sum(bool(v) and records.is_list(v) for inner in root.values() for v in inner.values()) == 1
    )


def _declared_path(root: Any, declared: str) -> Path:
    path = tuple(re.findall(r"""[^.[\]'"*]+""", declared.removeprefix("$")))
    held = _at(root, path)
    if not records.is_list(list(held.values()) if isinstance(held, dict) else held):
        raise UnreadableError(
            f"it has no list of records at {declared}. Correct parse.records_path"
        )
    return path


def _at(value: Any, path: Path) -> Any:
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _without(value: Record, path: Path) -> Record:
    return value | {
        path[0]: _without(value[path[0]], path[1:]) if path[1:] else records.PLACEHOLDER
    }


def _feature(feature: Record) -> Record:
    """A GeoJSON feature's properties are its columns, beside its id and geometry."""
    properties = feature.get("properties")
    if not isinstance(properties, dict):
        return feature
    own = {key: value for key, value in feature.items() if key not in ("type", "properties")}
    first = [("id", own.pop("id"))] if "id" in own else []
    return documents.mapping([*first, *properties.items(), *own.items()])
