"""Lines that do not belong in a data file: merge markers, and the start of a web page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from binoc_vcs.rules.damage.content import FileVersion
from binoc_vcs.rules.parse.dialect import Splitter
from binoc_vcs.sdk import MAX_EXAMPLES
from binoc_vcs.sdk.data import markers
from binoc_vcs.sdk.data.semantics import capacity_in

_STARTS = (b"<<<<<<<", b">>>>>>>", b"=======", b"<!DOCTYPE", b"<!doctype", b"<html", b"<HTML")
_PAGE = re.compile(r"<(!doctype html|html)\b", re.IGNORECASE)
_BASE = "|||||||"
"""Starts the common ancestor's lines in a conflict of the `diff3` style."""


@dataclass
class StrayLines:
    """Line numbers start at 1."""

    markers: list[int] = field(default_factory=list)
    pages: list[int] = field(default_factory=list)
    disputed: list[Sequence[str]] = field(default_factory=list)
    """The first records between the markers. Outside a delimited table, each is a whole line."""


def find(version: FileVersion, delimiter: str | None) -> StrayLines:
    """What a quoted cell holds is data, whatever it looks like."""
    found, within = StrayLines(), False
    if not version.has_line_starting(*_STARTS):
        return found
    for number, record in _records(version, delimiter):
        first = record[0] if record and "\n" not in record[0] else ""
        alone = not any(record[1:])
        if markers.CONFLICT.match(first) and (alone or " " in first):
            found.markers.append(number)
            within = first[0] == "<"
        elif first == markers.DIVIDER and alone and (within or delimiter):
            found.markers.append(number)
        elif delimiter and len(record) == 1 and _PAGE.match(first):
            found.pages.append(number)
        elif within and any(record) and not first.startswith(_BASE):
            found.disputed += [record][: MAX_EXAMPLES - len(found.disputed)]
    return found


def _records(version: FileVersion, delimiter: str | None) -> Iterator[tuple[int, Sequence[str]]]:
    """Each with the number of its last line."""
    if not delimiter:
        yield from enumerate(([line.rstrip()] for line in version.lines()), 1)
        return
    read = 0

    def counted() -> Iterator[str]:
        nonlocal read
        for line in version.lines():
            read += 1
            yield line

    splitter = Splitter(counted(), delimiter, capacity_in(version.context))
    for record in splitter:
        yield read - len(splitter.pending), record
