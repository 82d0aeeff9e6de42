"""Find the row and the columns that a user names, or say which ones come nearest."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

import numpy as np

from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.history.rows.records import Remark, key_text
from binoc_vcs.history.rows.versions import TableVersion
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data.artifacts import text
from binoc_vcs.tables.align import fields, parameters
from binoc_vcs.tables.read import values

_LISTED = 5
"""So many near names are offered."""
_MAX_TRIED = 50
"""So many files with a near name are looked into, to see whether they are tables."""
_MAX_AMBIGUOUS = 10
"""So many of the rows that fit one key are listed."""
_LIKENESS = 50
"""Names that are less alike than this, out of 100, are not called near."""
_MAX_NAME = 60
"""A longer way to name a row is not offered."""
_BY_NUMBER = re.compile(r"(row )?([1-9]\d*)")


@frozen
class FoundRows:
    rows: Sequence[int]
    fields: Sequence[str] = ()
    """The fields in which the text was found, if it is not a key."""


def rows_named(version: TableVersion, name: str, *, by_key_only: bool = False) -> FoundRows:
    """The rows that a key's text or `COLUMN=VALUE` fits.

    An inferred key is one of several that a user may know, so then any unique field will do.
    """
    if not by_key_only and (wanted := _conditions(version, name)):
        possible = all(map(version.may_hold, wanted.values()))
        return FoundRows(
            _where(version, list(wanted), ",".join(wanted.values())) if possible else []
        )
    key = version.key
    for spelling in dict.fromkeys([name, name.replace(", ", ",")]) if key.names else ():
        possible = len(key.names) > 1 or version.may_hold(spelling)
        if possible and (rows := _where(version, key.names, spelling)):
            return FoundRows(rows)
    if by_key_only:
        return FoundRows([])
    if (numbered := _BY_NUMBER.fullmatch(name)) and (numbered[1] or not key.names):
        return FoundRows([int(numbered[2]) - 1] if int(numbered[2]) <= version.count else [])
    if (key.declared and key.names) or values.looks_numeric(name) or not version.may_hold(name):
        return FoundRows([])
    found = {field: _where(version, [field], name) for field in _field_names(version)}
    found = {field: rows for field, rows in found.items() if rows and _is_unique(version, field)}
    return FoundRows(sorted(set(chain.from_iterable(found.values()))), list(found))


def one_row(version: TableVersion, name: str) -> tuple[int | None, list[Remark]]:
    """The row that a user means, if this version has it, and what was assumed to find it."""
    match = rows_named(version, name)
    if not match.rows:
        return None, []
    names = version.names(np.array(match.rows[:_MAX_AMBIGUOUS]))
    if len(match.rows) > 1:
        listed = [
            f"\n  {words.visible(str(row))}: --row {_unique(version, row.number, name)}"
            for row in names
        ]
        more = "\n  …" * (len(match.rows) > len(names))
        count = words.count(len(match.rows), "row")
        raise BinocError(f"'{name}' fits {count} of {version.path}:{''.join(listed)}{more}")
    by = words.series(map(words.quote, match.fields), 3)
    said = f"'{name}' is taken to mean {names[0]}, by its {by}."
    return match.rows[0], [Remark(said, warns=False)] if match.fields else []


def no_such_row(version: TableVersion, name: str, *, ever: bool) -> BinocError:
    start = f"{version.path} has {'never had a' if ever else 'no'} row '{name}'."
    end = "" if ever else " `git binoc log --row` also finds a row that is gone."
    if wanted := _conditions(version, name):
        field, value = next(iter(wanted.items()))
        near = _nearest(value, _texts(version, [field]))
        return BinocError(f"{start}{_offer(f'values of {words.quote(field)}', near)}{end}")
    if not (key := version.key.names):
        return BinocError(
            f"{start} It has no key, so write --row COLUMN=VALUE, or give --key.{end}"
        )
    near = _nearest(name, _texts(version, key))
    how = f" Its key is {words.series(map(words.quote, key))}; COLUMN=VALUE names a row otherwise."
    return BinocError(f"{start}{_offer('keys', near)}{how}{end}")


def no_such_column(version: TableVersion, name: str, *, ever: bool) -> BinocError:
    near = _nearest(name, _field_names(version))
    said = f"{version.path} has {'never had a' if ever else 'no'} column '{name}'."
    return BinocError(said + _offer("columns", near))


def missing_column(version: TableVersion, name: str) -> BinocError | None:
    """If the newest version lacks a column: the error to raise should all others lack it too."""
    return None if version.has_field(name) else no_such_column(version, name, ever=True)


def near_values(version: TableVersion, value: str) -> list[Remark]:
    """What to offer should no cell turn out to have gained or lost a value."""
    if version.may_hold(value):
        return []
    near, are_near = _nearest(
        value, (text(cell) for row in version.rows.head.rows() for cell in row)
    )
    return [Remark(_offer("values", (near, True)).strip(), warns=False)] * are_near


def beyond(error: BinocError, blind_spot: str | None) -> BinocError:
    """Qualify the error that something never existed, if not all of history could be seen."""
    return (
        BinocError(f"{error} Not all history was searched: {blind_spot}.") if blind_spot else error
    )


def nearest_paths(path: str, choices: Iterable[str], is_table: Callable[[str], bool]) -> str:
    """A sentence to append, if any of the choices is a table."""
    every = list(choices)
    for near in (True, False):
        some = _nearest(path, every, _MAX_TRIED)[0] if near else every[:_MAX_TRIED]
        if tables := list(islice(filter(is_table, some), _LISTED)):
            return _offer("tables", (tables, True))
    return ""


def _nearest(name: str, choices: Iterable[str], limit: int = _LISTED) -> tuple[list[str], bool]:
    """Some choices, and whether they are near the name. If none is, they are the first."""
    from rapidfuzz import fuzz, process, utils

    every = list(dict.fromkeys(filter(None, choices)))
    near = process.extract(
        name,
        every,
        scorer=fuzz.WRatio,
        processor=utils.default_process,
        limit=limit,
        score_cutoff=_LIKENESS,
    )
    return [choice for choice, _, _ in near] or every[:limit], bool(near)


def _offer(noun: str, found: tuple[list[str], bool]) -> str:
    listed = words.series(map(words.quote, found[0]))
    return listed and (
        f" Nearest {noun}: {listed}." if found[1] else f" Its {noun} include {listed}."
    )


def _conditions(version: TableVersion, name: str) -> Mapping[str, str] | None:
    """The fields and values of `A=1,B=2`. A comma that no field follows is part of a value."""
    found: dict[str, str] = {}
    for part in name.split(","):
        field, sign, value = part.partition("=")
        if sign and version.holder(field.strip()):
            found[field.strip()] = value
        elif found:
            found[next(reversed(found))] += f",{part}"
        else:
            return None
    return found


def _where(version: TableVersion, names: Sequence[str], wanted: str) -> list[int]:
    return [number for number, found in enumerate(_texts(version, names)) if found == wanted]


def _texts(version: TableVersion, names: Sequence[str]) -> Iterator[str]:
    """For each row, the values of some fields with commas between."""
    for rows in version.rows.batches():
        columns = (map(text, version.column(name, rows)) for name in names)
        yield from map(",".join, zip(*columns, strict=True))


def _field_names(version: TableVersion) -> list[str]:
    return [field.name for field in fields.of_table(version.rows)]


def _is_unique(version: TableVersion, field: str) -> bool:
    distinct = set(map(hash, filter(None, _texts(version, [field]))))
    return len(distinct) >= parameters.UNIQUE_IF_SPOILT * version.count


def _unique(version: TableVersion, row: int, tried: str) -> str:
    """A way to name a row that fits no other, quoted for a shell."""
    [name] = version.names(np.array([row]))
    whole = version.rows.take(np.array([row]))
    pairs = (
        f"{c}={text(cell)}" for c, cell in zip(version.rows.names, whole.rows()[0], strict=False)
    )
    for way in chain([key_text(name)], pairs):
        if way != tried and len(way) <= _MAX_NAME and rows_named(version, way).rows == [row]:
            return shlex.quote(way)
    return shlex.quote(f"row {row + 1}")
