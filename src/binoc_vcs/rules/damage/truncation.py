"""Tell a file that was cut off from one whose last rows were removed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.damage.content import XML_SUFFIXES, FileVersion, as_text
from binoc_vcs.rules.parse import dialect, records

_TAIL = 1 << 16
"""So many bytes around a cut are looked at."""
_SAMPLE_ROWS = 40
"""So many rows show how many cells a whole row has."""


@frozen
class Cut:
    line: int | None = None
    """The line at which the file now ends, from 1. None in a file that is not text."""
    kept: str = ""
    """What is left of that line."""
    whole: str = ""
    """That line as it was."""


@frozen
class _End:
    """How a text ends."""

    source: FileVersion
    length: int
    """In bytes, without the final line end and any NULs that pad it."""
    text: str
    terminated: bool

    @property
    def line(self) -> int:
        return (self._count(b"\n") or self._count(b"\r")) + 1 - self.terminated

    @property
    def quotes(self) -> int:
        return self._count(b'"')

    def _count(self, character: bytes) -> int:
        """This takes a pass, which only a file that may have been cut is worth."""
        return sum(chunk.count(character) for chunk in self.source.chunks())


def of_bytes(old: FileVersion, new: FileVersion) -> Cut | None:
    """Some formats may end after any block of rows, and their parser then finds no fault."""
    length = new.node.item.size()
    if (
        length is None
        or length >= (old.node.item.size() or 0)
        or not old.start.startswith(new.start)
    ):
        return None
    return Cut() if _after(old, new, length) and not new.table else None


def of_text(old: FileVersion, new: FileVersion) -> Cut | None:
    if not new.start.strip(b"\0 \r\n"):  # an empty table has an alarm of its own
        needs_content = new.named(*records.JSON_SUFFIXES, *XML_SUFFIXES)
        return Cut() if needs_content and old.is_sound and not (old.table and new.table) else None
    sizes = [version.node.item.size() for version in (old, new)]
    if sizes[0] and sizes[1] and sizes[1] > sizes[0]:
        return None
    delimiter = old.delimiter or new.delimiter
    if not (old.start.startswith(new.start.rstrip(b"\0\r\n")) or delimiter):
        return None
    end = _end(new)
    if lost := _after(old, new, end.length):
        return _cut_of_the_same_text(old, new, end, as_text(lost), delimiter)
    return _cut_of_an_edited_table(old, end, delimiter) if delimiter else None


def _cut_of_the_same_text(
    old: FileVersion, new: FileVersion, end: _End, lost: str, delimiter: str | None
) -> Cut | None:
    """The new text is the start of the old, which goes on with `lost`."""
    rest_of_line, *later = lost.splitlines()
    cut = Cut(end.line, end.text, end.text + rest_of_line)
    if not lost.strip():
        return None
    if not (delimiter or new.is_sound):
        return cut if old.is_sound else None
    if delimiter and end.quotes % 2 and not _end(old).quotes % 2:
        return cut  # within a quoted cell, which may have several lines
    if not rest_of_line.strip() or _has_line(old, end.text):
        return None
    if any(map(str.strip, later)):
        return cut
    # Only the last line is shorter, as it also is when its last value was edited.
    is_short = bool(delimiter and _is_short(end.text, old, delimiter))
    return cut if not end.terminated and (later or lost[-1] in "\r\n" or is_short) else None


def _cut_of_an_edited_table(old: FileVersion, end: _End, delimiter: str) -> Cut | None:
    """A table that was exported anew shows a cut only by ending in part of an old row."""
    if end.terminated or not end.text or not _is_short(end.text, end.source, delimiter):
        return None
    longer = next((line for line in _lines(old) if line.startswith(end.text)), None)
    return Cut(end.line, end.text, longer) if longer and not _has_line(old, end.text) else None


def _is_short(line: str, table: FileVersion, delimiter: str) -> bool:
    """Whether a line has fewer cells than the usual row, or leaves a quote open."""
    rows = islice(filter(None, dialect.split(table.start_text, delimiter)), _SAMPLE_ROWS)
    widths = Counter(map(len, rows))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    return len(next(dialect.split(line, delimiter), ())) < usual or line.count('"') % 2 == 1


def _has_line(version: FileVersion, text: str) -> bool:
    return text in _lines(version)


def _lines(version: FileVersion) -> Iterator[str]:
    return (line.rstrip("\r\n") for line in version.lines())


def _end(version: FileVersion) -> _End:
    length, padding, tail = 0, 0, b""
    for chunk in version.chunks():
        length += len(chunk)
        if content := chunk.rstrip(b"\0"):
            tail, padding = (tail + content)[-_TAIL:], 0
        padding += len(chunk) - len(content)
    bare = tail.removesuffix(b"\n").removesuffix(b"\r")
    terminated = bare != tail
    last = bare[max(bare.rfind(b"\n"), bare.rfind(b"\r")) + 1 :]
    length -= padding + len(tail) - len(bare)
    return _End(version, length, as_text(last), terminated)


def _after(old: FileVersion, new: FileVersion, length: int) -> bytes:
    """If the two start with the same `length` bytes, the old one's next bytes; else nothing."""
    theirs, waiting = old.chunks(), b""
    for chunk in new.chunks():
        chunk = chunk[:length]
        while len(waiting) < len(chunk) + _TAIL and (more := next(theirs, None)) is not None:
            waiting += more
        if not waiting.startswith(chunk):
            return b""
        waiting, length = waiting[len(chunk) :], length - len(chunk)
    return (waiting or next(theirs, b""))[:_TAIL]
