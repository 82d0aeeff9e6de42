"""Merge JSON Lines: a changed cell is one member that is replaced within its object."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.rules import decoding
from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.rules.merge.text import Lines, RecordText
from binoc_vcs.rules.parse import records
from binoc_vcs.rules.parse.json import each_line
from binoc_vcs.sdk import Item
from binoc_vcs.sdk.data import Table, documents
from binoc_vcs.sdk.data.merging import Doubt
from binoc_vcs.sdk.items import IN_MEMORY, reading
from binoc_vcs.tables.merge.columns import Columns
from binoc_vcs.tables.merge.versions import ABSENT, BASE, BLANK, EITHER, OURS, THEIRS

_OTHER_TYPE = re.compile(
    r'["[{\0].*|-?\d+(\.\d+)?([eE][-+]?\d+)?|true|false|NaN|-?Infinity', re.DOTALL
)
"""The texts that a value of another type would also be read as."""
_NAME = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:\s*)')
_OPENING, _COMMA = re.compile(r"\s*\{\s*"), re.compile(r"\s*,\s*")
_scan = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode


class _Member(NamedTuple):
    """A field as it is written."""

    name: str
    colon: str
    value: str


@frozen
class _Object:
    opening: str
    members: dict[str, _Member]
    commas: list[str]
    closing: str

    @property
    def spacing(self) -> tuple[set[str], set[str]]:
        return {member.colon for member in self.members.values()}, set(self.commas)


class JsonLinesFormat:
    """Implements `Format`."""

    has_header = False

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        read = [_read(item) for item in items]
        self.encodings = [encoding for _, encoding, _ in read]
        # A field that few rows have comes and goes with them, which is no change of columns.
        usual = {name for _, _, names in read for name in names}
        rare = [name for table, _, _ in read for name in table.columns if name not in usual]
        self.tables = [
            replace(table, columns=list(dict.fromkeys([*table.columns, *rare])))
            if table.columns
            else table
            for table, _, _ in read
        ]

    def lines(self, version: int) -> Lines:
        return Lines(self.items[version].read(), self.encodings[version])

    def cut(self, version: int, lines: Lines, rows: int) -> RecordText:
        filled = np.arange(len(lines))
        if len(lines) > rows:
            texts = (lines[n].decode("utf-8", decoding.FALLBACK) for n in range(len(lines)))
            filled = np.flatnonzero([bool(text.strip()) for text in texts])
        return RecordText(lines, (filled, filled + 1), 0)

    def can_copy(self, version: int, columns: Columns) -> bool:
        own = self.tables[version].columns
        return bool(own) and self._new_names(version, columns) == {name: name for name in own}

    def compose(
        self, bodies: Sequence[bytes | None], sources: Sequence[int], columns: Columns
    ) -> bytes:
        """The line of one side, with the members that the other changed put into it."""
        objects = {v: self._renamed(v, body, columns) for v, body in enumerate(bodies) if body}
        lead = _lead(objects, sources)
        template, members = objects[lead], dict(objects[lead].members)
        colon = min(template.spacing[0], default=": ")
        for name, source in zip(columns.names, sources, strict=True):
            given = {
                v: found.members[name] for v, found in objects.items() if name in found.members
            }
            if source == EITHER:
                unchanged = (
                    BASE in given and OURS in given and given[OURS].value == given[BASE].value
                )
                source = THEIRS if unchanged else OURS
            if source == BLANK or source not in given:
                members.pop(name, None)
            elif name in members:
                members[name] = members[name]._replace(value=given[source].value)
            else:
                member = given[source]._replace(colon=colon)
                members = _inserted(members, name, member, list(objects[source].members))
        comma = template.commas[-1] if template.commas else "," + colon.partition(":")[2]
        commas = ["", *template.commas, *[comma] * len(members)]
        inner = (c + "".join(member) for c, member in zip(commas, members.values(), strict=False))
        line = "".join([template.opening, *inner, template.closing])
        return line.encode("utf-8", "surrogateescape")

    def read_back(self, item: Item, above: bytes) -> Table:
        return _read(item)[0]

    def changes(self, side: int) -> list[str]:
        return []

    def _new_names(self, version: int, columns: Columns) -> dict[str, str]:
        own = self.tables[version].columns
        named = zip(columns.of(version), columns.names, strict=True)
        return {own[place]: name for place, name in named if place != ABSENT}

    def _renamed(self, version: int, body: bytes, columns: Columns) -> _Object:
        """A line's object, with the fields that the merge has and under their names there."""
        found, names = (
            _split(body.decode("utf-8", "surrogateescape")),
            self._new_names(version, columns),
        )
        members = {
            names[name]: member
            if names[name] == name
            else member._replace(name=documents.canonical(names[name]))
            for name, member in found.members.items()
            if name in names
        }
        return replace(found, members=members)


def _read(item: Item) -> tuple[Table, Encoding, list[str]]:
    """Also returns the fields that most records have.

    Text that looks like a number, a list or the like keeps its quotes, so that a cell which changed
    only in type is a changed cell.
    """
    counts, total = Counter[str](), 0

    def each() -> Iterator[records.Record]:
        nonlocal total
        counts.clear()
        total = 0
        for record in each_line(item, encoding):
            counts.update(record.keys())
            total += 1
            yield {name: _typed(value) for name, value in record.items()}

    with reading(item):
        encoding = decoding.require(item)
        table = records.table(each, "JSON", large=(item.size() or 0) > IN_MEMORY)
    if list(table.columns) != list(counts):
        raise Doubt("one of its fields has no name")
    return table, encoding, [name for name, count in counts.items() if 2 * count > total]


def _typed(value: Any) -> Any:
    ambiguous = type(value) is str and _OTHER_TYPE.fullmatch(value)
    return documents.canonical(value) if ambiguous else value


def _split(line: str) -> _Object:
    """The parts of a line that is known to be valid JSON."""
    if not (opening := _OPENING.match(line)):
        raise Doubt("a line that is not an object would have to be rewritten")
    members, commas, at = dict[str, _Member](), list[str](), opening.end()
    while found := _NAME.match(line, at):
        name, at = json.loads(found[1]), _scan(line, found.end())[1]
        if name in members:
            raise Doubt("a line that repeats a field would have to be rewritten")
        members[name] = _Member(found[1], found[2], line[found.end() : at])
        if comma := _COMMA.match(line, at):
            commas.append(comma[0])
            at = comma.end()
    return _Object(opening[0], members, commas, line[at:])


def _lead(objects: Mapping[int, _Object], sources: Sequence[int]) -> int:
    """The version whose spacing and order of fields are kept: theirs, if only it changed them."""
    used = [v for v in objects if v in sources or (v != BASE and EITHER in sources)]
    if len(used) < 2 or BASE not in objects:
        return used[0] if used else max(objects)

    def as_in_base(side: int) -> bool:
        old, new = objects[BASE], objects[side]
        order = [
            [name for name in a.members if name in b.members] for a, b in ((old, new), (new, old))
        ]
        return order[0] == order[1] and old.spacing == new.spacing

    return THEIRS if as_in_base(OURS) and not as_in_base(THEIRS) else OURS


def _inserted(
    members: Mapping[str, _Member], name: str, member: _Member, order: Sequence[str]
) -> dict[str, _Member]:
    """A new member follows the one that it follows in `order`."""
    names, items = list(members), list(members.items())
    earlier = [names.index(other) for other in order[: order.index(name)] if other in members]
    items.insert(earlier[-1] + 1 if earlier else 0, (name, member))
    return dict(items)
