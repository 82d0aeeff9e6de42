"""The records of a JSON or YAML document, as a table with a column per top-level field."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
MAX_OBVIOUS_DEPTH = 2
"""A list of records that lies in more objects than this is a table only if it is declared one."""
_BATCH = 20_000
_MANY_NAMED = 5
"""An object of fewer records is more likely a config with a section for each environment."""


@dataclass(frozen=True, kw_only=True)
class StreamedDocument(Artifact):
    """A large document that is one table. Its `value` is read only if something asks for it."""

    value: Any = field(init=False, repr=False, compare=False)
    table: Table
    read_whole: Callable[[], Any]

    def __getattr__(self, name: str) -> Any:
        if name != "value":
            raise AttributeError(name)
        return vars(self).setdefault(name, self.read_whole())


class Records:
    descriptor = Descriptor(name="binoc.parse.records", suffixes=SUFFIXES, formats=(TABLE,))

    def parse(self, node: Node, context: Context) -> Artifact | None:
        document = context.artifact(node, DOCUMENT)
        if document is None:
            return None
        if isinstance(document, StreamedDocument):
            return Artifact(TABLE, self.descriptor.name, document.table)
        root = document.value
        if (path := path_in(root, table_settings(node, context).parse.records_path)) is None:
            return None
        held, encoding = _at(root, path), decoding.require(node.item)
        format = "YAML" if node.item.name.lower().endswith(YAML_SUFFIXES) else "JSON"
        found = of_map(held, format) if isinstance(held, dict) else of_list(held, format)
        found = placed(found, root, path, encoding)
        return Artifact(TABLE, self.descriptor.name, found, data=bool(held))


def path_in(root: Any, declared: str | None) -> Path | None:
    """Where a document's records lie. None if it is not a table."""
    return _obvious_path(root) if declared is None else _declared_path(root, declared)


def placed(found: Table, root: Any, path: Path, encoding: Encoding) -> Table:
    """The table of the records at a path, with what their file says beside them."""
    about = _without(root, path) if path else {}
    return replace(found, about=about, form=encoding.form, guesses=encoding.guesses)


def of_list(rows: list[Record], format: str) -> Table:
    if are_features(rows):
        rows = list(map(feature, rows))
    return table(lambda: rows, format, large=False)


def of_map(named: Record, format: str) -> Table:
    """An object's values as rows, with their names for a key."""
    rows = records.of_map(named)
    found = table(lambda: rows, format, large=False)
    return replace(records.NamedRecords(**vars(found)), key=(records.NAME_COLUMN,))


def place_of_records(found: Table) -> Path:
    """Where in its document a table of this rule's lies."""

    def places(value: Any, path: Path) -> Iterator[Path]:
        for name, inner in value.items() if isinstance(value, dict) else ():
            yield from (
                [(*path, name)] if inner is records.PLACEHOLDER else places(inner, (*path, name))
            )

    return next(places(found.about, ()), ())


def as_written(node: Node, found: Table, context: Context) -> Iterable[Record]:
    """The objects that a table's rows were made from, if it is this rule's and they are at hand."""
    parsed = context.artifact(node, TABLE) if node.item.kind == "file" else None
    ours = parsed and parsed.producer == Records.descriptor.name and parsed.value.read is found.read
    document = context.artifact(node, DOCUMENT) if ours else None
    if document is None or isinstance(document, StreamedDocument):
        return ()
    held = _at(document.value, place_of_records(found))
    rows: Iterable[Record] = held.values() if isinstance(held, dict) else held
    return rows


def table(each: Callable[[], Iterable[Record]], format: str, *, large: bool) -> Table:
    kinds: dict[str, set[type]] = {}
    shapes = Counter((tuple(r), tuple(map(type, r.values()))) for r in each())
    for shape in shapes:
        for name, kind in zip(*shape, strict=True):
            kinds.setdefault(name, set()).add(kind)
    places = {name: place for place, name in enumerate(kinds)}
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

    return of_fields(kinds, read, format, large=large)


def of_fields(
    kinds: Mapping[str, set[type]], read: Callable[[], Iterable[Batch]], format: str, *, large: bool
) -> Table:
    """A table with a column for each field. `kinds` gives the types of each one's values."""
    columns = column_names(kinds)
    return Table(
        columns=columns,
        read=read,
        format=format,
        large=large,
        types=typed.column_types(columns, kinds.values()),
        ordered_columns=False,
    )


def _cell(value: Any) -> Cell:
    return NULL if value is None else typed.cell(value)


def _obvious_path(root: Any) -> Path | None:
    """The path to a document's records: its root, or its one list of them if that is most of it."""
    if records.is_list(root):
        return () if share_a_field(Counter(chain.from_iterable(root)), len(root)) else None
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


def share_a_field(fields: Counter[str], count: int) -> bool:
    """Whether most of so many objects have one field, or none has any."""
    return not fields or 2 * max(fields.values()) > count


def _has_one_list(root: Record) -> bool:
    return (
        sum(bool(v) and records.is_list(v) for inner in root.values() for v in inner.values()) == 1
    )


def steps(declared: str) -> Path:
    return tuple(re.findall(r"""[^.[\]'"*]+""", declared.removeprefix("$")))


def _declared_path(root: Any, declared: str) -> Path:
    path = steps(declared)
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


def are_features(rows: Iterable[Record]) -> bool:
    return all(row.get("type") == "Feature" and "geometry" in row for row in rows)


def feature(given: Record) -> Record:
    """A GeoJSON feature's properties are its columns, beside its id and geometry."""
    properties = given.get("properties")
    if not isinstance(properties, dict):
        return given
    own = {key: value for key, value in given.items() if key not in ("type", "properties")}
    first = [("id", own.pop("id"))] if "id" in own else []
    return documents.mapping([*first, *properties.items(), *own.items()])
