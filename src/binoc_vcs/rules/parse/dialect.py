"""Split delimited text into records, and tell how it was written."""

from __future__ import annotations

import contextlib
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from binoc_vcs.rules import decoding
from binoc_vcs.sdk.data.capacity import DEFAULT, Capacity
from binoc_vcs.tables.read import values

DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe"}
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_SNIFFED = 40
"""So many records decide the delimiter."""
_SNIFFED_LINES = 200
"""These hold the records, among comments, blank lines and cells of several lines."""
_HEADER_BONUS = 0.5
"""A delimiter that divides the first row counts as if it fitted this share of the rows more."""
_USUAL_BONUS = 0.01
"""Just enough for the extension's own delimiter to win when none divides the rows."""
_MOSTLY_DECIMAL = 2 / 3
"""If this share of lines has commas only within numbers, the comma is no delimiter."""
_QUOTING_SAMPLE = 300
"""So many cells tell which of them the writer quotes."""

csv.field_size_limit(2**31 - 1)


class Splitter:
    """Strict RFC 4180, except that a line with stray quotes keeps them as text.

    So an unclosed quote spoils nothing beyond its own line. A blank line is an empty record.
    """

    def __init__(self, lines: Iterable[str], delimiter: str, capacity: Capacity = DEFAULT) -> None:
        self.capacity = capacity
        self.delimiter = delimiter
        self.pending: deque[str] = deque()
        """Lines that were read ahead and are not yet part of a record."""
        self._lines = iter(lines)
        self._record: list[str] = []

    def __iter__(self) -> Iterator[list[str]]:
        while True:
            try:
                for row in csv.reader(self._feed(), delimiter=self.delimiter, strict=True):
                    blank = len(row) == 1 and self._record[0].isspace()
                    self._record.clear()
                    yield [] if blank else row
                return
            except csv.Error:
                line, *ahead = self._record
                self.pending.extendleft(reversed(ahead))
                self._record.clear()
                yield [unquoted(field) for field in fields(line.rstrip("\r\n"), self.delimiter)]

    def _feed(self) -> Iterator[str]:
        length = 0
        while line := self.pending.popleft() if self.pending else next(self._lines, ""):
            if self._record:  # a quote is open
                self.capacity.check_row(length := length + len(line))
            else:
                length = len(line)
            self._record.append(line)
            yield line


def split(text: str, delimiter: str) -> Iterator[list[str]]:
    return iter(Splitter(io.StringIO(text, newline=""), delimiter))


def split_all(text: str, delimiter: str, limit: int | None = None) -> list[list[str]]:
    """As `split`, up to a `limit` of records, and faster where no line needs its care."""
    with contextlib.suppress(csv.Error):
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        rows = list(islice(reader, limit))
        if 1 not in map(len, rows) or not any(r[0].isspace() for r in rows if len(r) == 1):
            return rows
    return list(islice(split(text, delimiter), limit))


def sniff(text: str, usual: str) -> str:
    """The delimiter that gives the most rows of one width. `usual` wins when none does."""
    if not any(delimiter in text for delimiter in DELIMITERS if delimiter != usual):
        return usual
    lines = list(islice(io.StringIO(text, newline=""), _SNIFFED_LINES))
    sample = "".join([line for line in lines if not line.startswith("#")] or lines)
    present = [delimiter for delimiter in DELIMITERS if delimiter in sample]
    if present in ([], [usual]):
        return usual

    def merit(delimiter: str) -> tuple[float, int]:
        widths = [len(row) for row in islice(filter(None, split(sample, delimiter)), _SNIFFED)]
        divided = Counter(width for width in widths if width > 1)
        if not divided or (divided.total() < len(widths) / 2 and widths[0] == 1):
            return _USUAL_BONUS * (delimiter == usual), 0
        width, rows = max(divided.items(), key=lambda entry: (entry[1], entry[0]))
        return rows / len(widths) + _HEADER_BONUS * (widths[0] > 1), width

    if "," in present and _has_decimal_commas(lines):
        present.remove(",")
        usual = present[0] if usual == "," else usual

    return max(dict.fromkeys([usual, *present]), key=merit)


def describe(text: str, delimiter: str) -> dict[str, str]:
    """The form aspects that the start of a file shows."""
    d = re.escape(delimiter)
    pairs, returns, feeds = counts = _line_ends(text)
    mixed = returns and feeds and not pairs == returns == feeds
    if mixed and '"' in text:  # one of the kinds may occur only within cells
        counts = _line_ends(re.sub(rf"(?<![^{d}\r\n]){_QUOTED}(?![^{d}\r\n])", '"', text))
    return decoding.line_ending(*counts) | {"quoting": _quoting(text, delimiter)}


def _line_ends(text: str) -> tuple[int, int, int]:
    """How many CRLF, CR and LF there are."""
    returns = text.count("\r") if "\r" in text else 0
    return returns and text.count("\r\n"), returns, text.count("\n")


def count_blank_lines(text: str, delimiter: str) -> int:
    if not any(gap in text for gap in ("\n\n", "\n\r", "\r\r")) and text[:1] not in "\r\n":
        return 0
    return sum(not row for row in split(text, delimiter))


def _has_decimal_commas(lines: list[str]) -> bool:
    """Whether most lines have another delimiter, and commas only inside numbers."""
    decimal = sum(bool(re.search(r"[;\t|]", n)) and not re.search(r"\D,|,\D", n) for n in lines)
    return decimal >= _MOSTLY_DECIMAL * sum(map(bool, map(str.strip, lines)))


def _quoting(text: str, delimiter: str) -> str:
    d = re.escape(delimiter)
    needless = re.compile(rf'"[^"{d}\r\n]+"')
    if not needless.search(text):
        return "where needed"
    found = re.finditer(rf"{_QUOTED}(?![^{d}\r\n])|[^{d}\r\n]+", text)
    sample = [match[0] for match in islice(found, _QUOTING_SAMPLE)]
    if not any(map(needless.fullmatch, sample)):
        return "where needed"
    bare = [field for field in sample if field[0] != '"']
    if not bare:
        return "all cells"
    return "all text" if all(map(values.looks_numeric, values.filled(bare))) else "some cells"


def fields(line: str, delimiter: str) -> list[str]:
    """The fields of a record without its line end, as they are written: with their quotes."""
    d = re.escape(delimiter)
    return re.findall(rf"({_QUOTED}(?={d})|[^{d}]*){d}", line + delimiter)


def unquoted(field: str) -> str:
    return field[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, field) else field
