"""Find the header among the first rows of a CSV file or a sheet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from binoc_vcs.sdk import Diagnostic, UnreadableError, words
from binoc_vcs.sdk.data import column_names
from binoc_vcs.sdk.data.artifacts import NO_HEADER
from binoc_vcs.sdk.data.semantics import Parse
from binoc_vcs.tables.read import values

Row = Sequence[str]
_SAMPLE = 120
_MAX_BANNER = 10
_TWO_ROWS = Diagnostic(
    "suggestion", "binoc.two_row_header", "Took two rows for the header; parse.skip_rows settles it"
)


@dataclass(frozen=True)
class Layout:
    columns: list[str]
    start: int
    """The rows before the data, blank ones included."""
    titles: str
    guesses: list[Diagnostic]

    @property
    def form(self) -> dict[str, str]:
        return {"title-rows": self.titles}


def sample_size(parse: Parse) -> int:
    """How many of the first rows `locate` wants."""
    return _SAMPLE + (parse.skip_rows or 0)


def locate(rows: Sequence[Row], parse: Parse) -> Layout:
    """`rows` has an empty list for each blank line."""
    if (parse.skip_rows or 0) > len(rows):
        raise UnreadableError(f"it has only {words.count(len(rows), 'row')}. Lower parse.skip_rows")
    at = _skip_titles(rows) if parse.skip_rows is None else parse.skip_rows
    at = next((n for n in range(at, len(rows)) if rows[n]), len(rows))
    guessing = parse.skip_rows is None and 0 < at < len(rows)
    grouped = _grouped(rows[at - 1], rows[at]) if guessing else []
    titles = [" ".join(filter(None, row)) for row in rows[: at - bool(grouped)] if any(row)]
    guesses = [_TWO_ROWS] if grouped else []
    if titles and parse.skip_rows is None:
        message = (
            f"Took {words.count(len(titles), 'row')} above the header for a title; "
            "parse.skip_rows settles it"
        )
        guesses.append(Diagnostic("suggestion", "binoc.title_assumed", message))
    first, *body = [row for row in rows[at:] if row] or [[]]
    headed = not _is_data(first, body) if parse.header is None else parse.header
    if not headed and parse.header is None:
        guesses.append(NO_HEADER)
    columns = column_names((grouped or first) if headed else [None] * len(first))
    return Layout(columns, at + headed, "\n".join(titles), guesses)


def _skip_titles(rows: Sequence[Row]) -> int:
    """Pass over comments, and over sparse rows that lead up to a row that reads like a header."""
    if start := _after_banner(rows):
        return start
    if rows and 0 < _filled(rows[0]) == max(map(len, rows)) and not rows[0][0].startswith("#"):
        return 0
    numbered = [(n, row) for n, row in enumerate(rows) if _filled(row)]
    plain = [row for _, row in numbered if not row[0].startswith("#")]
    if not plain:
        return 0
    width = Counter(map(len, reversed(plain))).most_common(1)[0][0]
    while len(numbered) > 1 and numbered[0][1][0].startswith("#"):
        comment, below = numbered[0][1], numbered[1][1]
        # "# of polls,name" and "#id,name" are headers, and so is a comment above bare data.
        labels = not comment[0].startswith("# ") or comment[0].startswith("# of ")
        fits = _filled(comment) == width and (labels or not _reads_as_header(below))
        if fits and (width > 1 or labels):
            break
        numbered.pop(0)
    fullest = max(_filled(row) for _, row in numbered)
    above = 0
    for place, (n, row) in enumerate(numbered):
        filled = _filled(row)
        if place and filled > above and 2 * filled > fullest and _reads_as_header(row):
            wordy = 2 * above <= fullest and above <= max(1, fullest // 3)
            if wordy or _contrasts(row, [r for _, r in numbered[place + 1 :]]):
                return n
        above = max(above, filled)
        if above >= fullest:
            break
    return numbered[0][0]


def _after_banner(rows: Sequence[Row]) -> int:
    """Past a few rows of any width, if a blank line and a plain header follow them."""
    gap = next((n for n, row in enumerate(rows[:_MAX_BANNER]) if n and not _filled(row)), 0)
    start = next((n for n in range(gap, len(rows)) if _filled(rows[n])), 0) if gap else 0
    header, *body = rows[start:] or [[]]
    first_is_table = gap > 2 and _contrasts(rows[0], rows[1:gap])
    if not start or first_is_table or len(body) <= gap or any(map(_typed, header)):
        return 0
    whole = _filled(header) >= max(map(_filled, body))
    return start if whole and (_contrasts(header, body) or any(map(_typed, rows[0]))) else 0


def _grouped(above: Row, header: Row) -> list[str]:
    """Names that mostly repeat, each with the heading of its group if that tells them apart."""
    repeating = sum(count for name, count in Counter(header).items() if name and count > 1)
    if len(above) != len(header) or 2 * repeating <= len(header):
        return []
    names, heading = [], ""
    for cell, name in zip(above, header, strict=True):
        heading = cell.strip() or heading
        names.append(f"{heading} {name}".strip())
    return names if len(set(names)) == len(names) else []


def _filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def _reads_as_header(row: Row) -> bool:
    typed = [cell for cell in row if _typed(cell)]
    return not typed or (_labels(typed) and (len(typed) > 1 or len(row) > 2))


def _labels(cells: Sequence[str]) -> bool:
    """Whether numbers or dates are the kind that head columns: years, 0 1 2, a run of dates."""
    if all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        numbers = list(map(int, cells))
        steps = {b - a for a, b in pairwise(numbers)}
        years = all(1800 <= n <= 2100 for n in numbers) and 0 not in steps
        return years or (steps == {1} and numbers[0] in (0, 1))
    return len(cells) > 1 and all(map(values.any_moment, cells))


def _typed(cell: str) -> bool:
    text = cell.strip()
    dated = text[:1].isdigit() and values.any_moment(text)
    return values.looks_numeric(text) or bool(dated)


def _typed_columns(body: Sequence[Row], width: int) -> list[int]:
    columns = (values.filled(row[n] for row in body[:12] if n < len(row)) for n in range(width))
    return [
        n
        for n, cells in enumerate(columns)
        if cells and 5 * sum(map(_typed, cells)) >= 4 * len(cells)
    ]


def _contrasts(row: Row, body: Sequence[Row]) -> bool:
    """Whether the row has a word above a column of numbers or dates."""
    return any(
        values.filled([row[n]]) and not _typed(row[n]) for n in _typed_columns(body, len(row))
    )


def _is_data(first: Row, body: Sequence[Row]) -> bool:
    typed = [n for n, cell in enumerate(first) if _typed(cell)]
    if not typed:  # all words: data only if most of them come again in their columns
        others = [row for row in body if row[1:] != first[1:] or len(row) < 2]  # no second header
        columns = zip(first, zip_longest(*others), strict=False)
        again = sum(cell in column for cell, column in columns if cell)
        return again > 1 and 2 * again >= len(first) and not _contrasts(first, body)
    if _contrasts(first, body):
        return False
    if _labels([first[n] for n in typed]):
        below = ([row[n] for n in typed if n < len(row)] for row in body[:5])
        alike = [
            _labels(cells) and len(cells[0]) == len(first[typed[0]]) for cells in below if cells
        ]
        return bool(alike) and all(alike)
    return not body or bool(set(typed) & set(_typed_columns(body, len(first))))
