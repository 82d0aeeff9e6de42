"""CHANGELOG.md: blocks between markers are ours, and every other byte is the user's."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import quote
from zlib import crc32

from binoc_vcs import atomic
from binoc_vcs.comparison.project import Project
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import decode, encode, native

_BLOCK = b"<!-- binoc-vcs:begin %s%s -->\n%s<!-- binoc-vcs:end %s -->\n"
_MARKER = re.compile(
    rb"^<!-- binoc-vcs:(begin|end) (\S+)(?: incomplete (\w+))? -->[ \t]*(?:\r?\n|\Z)", re.MULTILINE
)
_RELEASE_HEADING = re.compile(rb"^## (?!\[?unreleased)", re.MULTILINE | re.IGNORECASE)
_NEW_FILE = b"# Changelog\n"


@dataclass(frozen=True)
class Entry:
    """The Markdown of one release or commit."""

    text: str
    incomplete: bool = False


@dataclass(frozen=True)
class Span:
    """Where a block lies in the file, with its markers."""

    start: int
    end: int
    replaceable: bool
    """Whether it is incomplete and nobody has edited it, so that it may be written again."""


@dataclass(frozen=True)
class ChangelogFile:
    """The file as it was read, or as it is to be. Read and save it under `changelog_lock`."""

    root: Path
    name: str
    """The path from the top of the working tree, with links followed."""
    data: bytes

    @classmethod
    def of(cls, project: Project) -> ChangelogFile:
        root, name = project.repository.root, project.config.history.changelog
        path = (root / native(name)).resolve()
        if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
            raise BinocError(f"{name} leads out of the working tree. Make it a plain file.")
        data = path.read_bytes() if path.exists() else _NEW_FILE
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise BinocError(f"{name} is UTF-16. Save it as UTF-8.")
        return cls(root, decode(os.fsencode(path.relative_to(root).as_posix())), data)

    @property
    def path(self) -> Path:
        return self.root / native(self.name)

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(self.path, self.data)

    def keeps(self, name: str) -> bool:
        """Whether the file has a block of this name that must stay as it is."""
        span = self._spans.get(_label(name))
        return span is not None and not span.replaceable

    def block(self, name: str) -> bytes:
        """A block with its markers, or nothing if there is none of this name."""
        span = self._spans.get(_label(name))
        return self.data[span.start : span.end] if span else b""

    def with_block(self, name: str, block: bytes) -> ChangelogFile:
        """The file with a block that it has replaced by other bytes, or by none."""
        span = self._spans[_label(name)]
        above, below = self.data[: span.start], self.data[span.end :]
        if not block and above.endswith(2 * self._newline):
            below = below.removeprefix(self._newline)
        return replace(self, data=above + block + below)

    def with_entries(self, entries: Mapping[str, Entry], order: Sequence[str]) -> ChangelogFile:
        """The file with a block for each entry. `order` has every name, newest first."""
        data, done = bytearray(), 0
        for start, end, name in sorted(self._places(entries, order), key=lambda place: place[:2]):
            data += self.data[done:start]
            block, done = _block(name, entries[name]), end
            if start == end:  # a new block gets a blank line on each side
                above = data[-2 * len(b"\r\n") :].replace(b"\r\n", b"\n")
                gap = 2 - (len(above) - len(above.rstrip(b"\n"))) if above else 0
                spaced_below = self.data[end : end + 1] in b"\r\n"
                block = b"\n" * gap + block + (b"" if spaced_below else b"\n")
            data += block.replace(b"\n", self._newline)
        return replace(self, data=bytes(data) + self.data[done:])

    def _places(
        self, entries: Mapping[str, Entry], order: Sequence[str]
    ) -> Iterator[tuple[int, int, str]]:
        """The bytes that each entry replaces.

        A new block goes above the next older one, or below the next newer one, or else above the
        first release that the file has.
        """
        unplaced: list[str] = []
        newer: Span | None = None
        for name in order:
            if span := self._spans.get(_label(name)):
                yield from ((span.start, span.start, new) for new in unplaced)
                unplaced, newer = [], span
                if name in entries:
                    yield span.start, span.end, name
            elif name in entries:
                unplaced.append(name)
        place = newer.end if newer else self._first_release()
        yield from ((place, place, new) for new in unplaced)

    def _first_release(self) -> int:
        heading = _RELEASE_HEADING.search(self.data)
        starts = [span.start for span in self._spans.values()]
        return min([heading.start() if heading else len(self.data), *starts])

    @cached_property
    def _newline(self) -> bytes:
        return b"\r\n" if b"\r\n" in self.data else b"\n"

    @cached_property
    def _spans(self) -> dict[bytes, Span]:
        spans: dict[bytes, Span] = {}
        markers = iter(_MARKER.finditer(self.data))
        for begin in markers:
            end = next(markers, None)
            opens = begin[1] == b"begin" and begin[2] not in spans
            if not (opens and end and end.group(1, 2) == (b"end", begin[2])):
                line = self.data.count(b"\n", 0, begin.start()) + 1
                raise BinocError(
                    f"{self.path.name}, line {line}: this binoc-vcs marker lacks its partner or is "
                    "repeated. Give each block one begin and one end marker."
                )
            untouched = begin[3] == _checksum(self.data[begin.end() : end.start()])
            spans[begin[2]] = Span(begin.start(), end.end(), untouched)
        return spans


def _block(name: str, entry: Entry) -> bytes:
    label, body = _label(name), encode(entry.text)
    flag = b" incomplete " + _checksum(body) if entry.incomplete else b""
    return _BLOCK % (label, flag, body, label)


def _checksum(body: bytes) -> bytes:
    return b"%08x" % crc32(body.replace(b"\r\n", b"\n"))


def _label(name: str) -> bytes:
    return quote(encode(name), safe="/+@").encode()
