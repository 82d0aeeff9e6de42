"""CHANGELOG.md: blocks between markers are ours, and every other byte is the user's."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes
from zlib import crc32

from binoc_vcs import atomic
from binoc_vcs.comparison.project import Project
from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.git.repository import decode, encode, native
from binoc_vcs.history.placement import OWN_LEVEL, ChangelogLayout

_BLOCK = b"<!-- binoc-vcs:begin %s%s -->\n%s<!-- binoc-vcs:end %s -->\n"
_MARKER = re.compile(
    rb"(?:^|(?<=\A\xef\xbb\xbf))"  # a byte order mark may stand before the first line
    rb"<!-- binoc-vcs:(begin|end) (\S+)(?: incomplete (\w+))? -->[ \t]*(?:\r?\n|\Z)",
    re.MULTILINE,
)
_INNER_TITLE = "Data changes"
"""The subheading of a block that stands in a section of the maintainers."""
_HASHES = re.compile(r"^#+(?= )", re.MULTILINE)
_DEEPEST_LEVEL = 6
_NEW_FILE = b"# Changelog\n"


@frozen
class ChangelogEntry:
    """The Markdown of one release or commit."""

    text: str
    """Its first line is its heading."""
    incomplete: bool = False


@frozen
class BlockSpan:
    """Where a block lies in the file, with its markers."""

    start: int
    end: int
    replaceable: bool
    """Whether it is incomplete and nobody has edited it, so that it may be written again."""
    level: int
    """That of its heading, or 0 if it stands under a heading of the maintainers."""


@frozen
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

    def with_entries(
        self, entries: Mapping[str, ChangelogEntry], order: Sequence[str]
    ) -> ChangelogFile:
        """The file with a block for each entry. `order` has every name, newest first."""
        data, done = bytearray(), 0
        changes = sorted(self._changes(entries, self._layout(order)), key=lambda c: c[:2])
        for start, end, block in changes:
            data += self.data[done:start]
            done = end
            if start == end:  # a new block gets a blank line on each side
                above = data[-2 * len(b"\r\n") :].replace(b"\r\n", b"\n")
                gap = 2 - (len(above) - len(above.rstrip(b"\n"))) if above else 0
                gap = 0 if data == codecs.BOM_UTF8 else gap
                spaced_below = self.data[end : end + 1] in b"\r\n"
                block = b"\n" * gap + block + (b"" if spaced_below else b"\n")
            data += block.replace(b"\n", self._newline)
        return replace(self, data=bytes(data) + self.data[done:])

    def _changes(
        self, entries: Mapping[str, ChangelogEntry], layout: ChangelogLayout
    ) -> Iterator[tuple[int, int, bytes]]:
        """The start and end of the bytes that each entry replaces, and its block."""
        chapters = []
        for name, entry in entries.items():
            span, theirs = self._spans.get(_label(name)), layout.theirs(name)
            if theirs and not (span and span.level):
                start, end = (span.start, span.end) if span else (theirs.end, theirs.end)
                yield start, end, _block(name, _shifted(entry, theirs.level + 1, _INNER_TITLE))
            elif span:
                yield (
                    span.start,
                    span.end,
                    _block(name, _shifted(entry, span.level or layout.level)),
                )
            else:
                chapters.append(name)
        for place, name in layout.places(chapters):
            yield place, place, _block(name, _shifted(entries[name], layout.level))

    def _layout(self, order: Sequence[str]) -> ChangelogLayout:
        blocks = {
            decode(unquote_to_bytes(label)): (span.start, span.end, span.level)
            for label, span in self._spans.items()
        }
        return ChangelogLayout(self.data, blocks, order)

    @cached_property
    def _newline(self) -> bytes:
        return b"\r\n" if b"\r\n" in self.data else b"\n"

    @cached_property
    def _spans(self) -> dict[bytes, BlockSpan]:
        spans: dict[bytes, BlockSpan] = {}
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
            body = self.data[begin.end() : end.start()]
            untouched = begin[3] == _checksum(body)
            spans[begin[2]] = BlockSpan(begin.start(), end.end(), untouched, _own_level(body))
        return spans


def _shifted(entry: ChangelogEntry, level: int, title: str = "") -> ChangelogEntry:
    """An entry with its heading at another level, and perhaps with another title."""

    def shift(hashes: re.Match[str]) -> str:
        return "#" * min(len(hashes[0]) - OWN_LEVEL + level, _DEEPEST_LEVEL)

    heading, _, body = entry.text.partition("\n")
    heading = f"{'#' * OWN_LEVEL} {title}" if title else heading
    return replace(entry, text=_HASHES.sub(shift, f"{heading}\n{body}"))


def _own_level(body: bytes) -> int:
    """A block whose heading was edited away counts as having the usual one."""
    hashes, _, title = body.partition(b"\n")[0].rstrip().partition(b" ")
    if hashes.strip(b"#") or not hashes:
        return OWN_LEVEL
    return 0 if title == _INNER_TITLE.encode() else len(hashes)


def _block(name: str, entry: ChangelogEntry) -> bytes:
    label, body = _label(name), encode(entry.text)
    flag = b" incomplete " + _checksum(body) if entry.incomplete else b""
    return _BLOCK % (label, flag, body, label)


def _checksum(body: bytes) -> bytes:
    return b"%08x" % crc32(body.replace(b"\r\n", b"\n"))


def _label(name: str) -> bytes:
    return quote(encode(name), safe="/+@").encode()
