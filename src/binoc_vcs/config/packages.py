"""Read a Frictionless `datapackage.json`. Nothing that it names is downloaded."""

from __future__ import annotations

import codecs
import json
import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from binoc_vcs.sdk.data.resources import Resource, SchemaField

FILE = "datapackage.json"
_SPELLING = {
    "format": str,
    "decimalChar": str,
    "groupChar": str,
    "bareNumber": bool,
    "trueValues": list,
    "falseValues": list,
}
_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
_T = TypeVar("_T")
Reader = Callable[[str], bytes | None]


class _BrokenError(Exception):
    """Its text completes the sentence "The descriptor was not used, as ..."."""


@dataclass
class DataPackage:
    resources: dict[str, Resource] = field(default_factory=dict)
    """By the path of each file, from the root of the snapshot."""
    problems: list[str] = field(default_factory=list)
    """A sentence for each part that is broken, and so was left out."""


def load(path: str, read: Reader) -> DataPackage:
    """The descriptor at a path, if there is one. `read` gives any file by its path."""
    package, folder = DataPackage(), posixpath.dirname(path)
    if (data := read(path)) is None:
        return package
    try:
        entries = _get(_parsed(data, "it"), "resources", list) or []
    except _BrokenError as error:
        package.problems.append(f"{path} was not used, as {error}")
        return package
    for number, entry in enumerate(entries, 1):
        try:
            package.resources |= _resources(_checked(entry, dict, "it"), folder, read)
        except _BrokenError as error:
            package.problems.append(f"Resource {number} of {path} was not used, as {error}")
    return package


def _resources(entry: Mapping[str, Any], folder: str, read: Reader) -> dict[str, Resource]:
    def section(key: str) -> Mapping[str, Any]:
        """A dialect or a schema, which may be in a file of its own."""
        if not isinstance(place := entry.get(key), str):
            return _get(entry, key, dict) or {}
        if not (path := _local(folder, place)) or (data := read(path)) is None:
            raise _BrokenError(f"its {key} is not a file in the package")
        return _parsed(data, f"its {key}")

    files = [_local(folder, place) for place in _texts(entry, "path")]
    if not any(files):
        return {}
    dialect, schema = section("dialect"), section("schema")
    if isinstance(dialect.get("csv"), dict):  # as frictionless-py writes it
        dialect = {**dialect, **dialect["csv"]}
    key = _texts(schema, "primaryKey")
    header_rows = _get(dialect, "headerRows", list) or []
    first = header_rows[0] if len(header_rows) == 1 and isinstance(header_rows[0], int) else 0
    resource = Resource(
        delimiter=_delimiter(dialect),
        encoding=_encoding(entry),
        header=_get(dialect, "header", bool),
        skip_rows=first - 1 if first > 1 else None,
        fields=tuple(_fields(schema, key)),
        primary_key=key,
    )
    # The later parts of a resource may or may not repeat the header.
    later = replace(resource, header=resource.header and None, skip_rows=None)
    return {file: later if n else resource for n, file in enumerate(files) if file}


def _fields(schema: Mapping[str, Any], key: tuple[str, ...]) -> Iterator[SchemaField]:
    for entry in _get(schema, "fields", list) or ():
        name = _get(_checked(entry, dict, "a field"), "name", str) or _get(entry, "id", str)
        if name is None:
            raise _BrokenError("a field has no name")
        constraints = _get(entry, "constraints", dict) or {}
        allowed = _get(constraints, "enum", list)
        missing = _get(entry if "missingValues" in entry else schema, "missingValues", list)
        yield SchemaField(
            name=name,
            type=_get(entry, "type", str) or "any",
            required=bool(_get(constraints, "required", bool)) or name in key,
            unique=bool(_get(constraints, "unique", bool)),
            enum=None if allowed is None else tuple(map(_as_cell, allowed)),
            missing=("",) if missing is None else tuple(map(_as_cell, map(_unlabelled, missing))),
            options={k: _get(entry, k, kind) for k, kind in _SPELLING.items() if k in entry},
        )


def _delimiter(dialect: Mapping[str, Any]) -> str | None:
    given = _get(dialect, "delimiter", str)
    if given is not None and (len(given) != 1 or given in '"\r\n'):
        raise _BrokenError("its delimiter is not one character")
    return given


def _encoding(entry: Mapping[str, Any]) -> str | None:
    if given := _get(entry, "encoding", str):
        try:
            "a".encode(given)
        except (LookupError, ValueError):
            raise _BrokenError("its encoding is unknown") from None
    return given and codecs.lookup(given).name


def _local(folder: str, place: str) -> str | None:
    """None for a URL, and for a path that leaves the package's folder."""
    inner = posixpath.normpath(place)
    outside = "://" in place or inner.partition("/")[0] in ("", "..")
    return None if outside else posixpath.join(folder, inner)


def _parsed(data: bytes, what: str) -> Mapping[str, Any]:
    try:
        return _checked(json.loads(data), dict, what)
    except (ValueError, RecursionError) as error:
        line = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise _BrokenError(f"{what} is not valid JSON{line}") from error


def _texts(section: Mapping[str, Any], key: str) -> tuple[str, ...]:
    """A key that takes one text or a list of them."""
    value = section.get(key) or []
    return tuple(_checked(one, str, key) for one in (value if isinstance(value, list) else [value]))


def _get(section: Mapping[str, Any], key: str, kind: type[_T]) -> _T | None:
    value = section.get(key)
    return None if value is None else _checked(value, kind, key)


def _checked(value: Any, kind: type[_T], what: str) -> _T:
    if not isinstance(value, kind):
        raise _BrokenError(f"{what} is not {_KINDS[kind]}")
    return value


def _unlabelled(missing: Any) -> Any:
    return missing.get("value") if isinstance(missing, dict) else missing


def _as_cell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
