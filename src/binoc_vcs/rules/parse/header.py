"""Find the header among the first rows of a CSV file or a sheet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.parse.first_row import Row, are_labels, contrasts, is_typed, judge
from binoc_vcs.sdk import Diagnostic, UnreadableError, words
from binoc_vcs.sdk.data import column_names
from binoc_vcs.sdk.data.artifacts import NO_HEADER, placeholder
from binoc_vcs.sdk.data.semantics import Parse

_SAMPLE = 120
"""So many rows hold any usual title and comments, and enough data to judge the header by."""
_MAX_BANNER = 10
"""A blank line further down than this is a gap in the data, and not the end of a title."""
_TITLE_SHARE = 1 / 3
"""A title fills at most this share of the cells that the table's rows do."""
_TWO_ROWS = Diagnostic(
    "suggestion", "binoc.two_row_header", "Took two rows for the header; parse.skip_rows settles it"
)


@frozen
class Layout:
    """Where a table's data starts, and what stands above it."""

    columns: list[str]
    start: int
    """The number of rows before the data, blank ones included."""
    titles: str
    guesses: list[Diagnostic]
    header_in_doubt: bool

    @property
    def form(self) -> dict[str, str]:
        return {"title-rows": self.titles}


def sample_size(parse: Parse) -> int:
    """How many of the first rows `locate` wants."""
    return _SAMPLE + (parse.skip_rows or 0)


def locate(rows: Sequence[Row], parse: Parse, places: Sequence[int] = ()) -> Layout:
    """Find the header in the first rows, among which a blank line is an empty list.

    If columns were left out, `places` has the position of each that remains, to name it by.
    """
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
    verdict = {True: "header", False: "data", None: None}[parse.header] or judge(first, body)
    headed = verdict != "data"
    if not headed and parse.header is None:
        guesses.append(NO_HEADER)
    names = (grouped or first) if headed else [""] * len(first)
    if places and names:
        names = [n if n.strip() else placeholder(p) for n, p in zip(names, places, strict=True)]
    columns = column_names(names)
    in_doubt = verdict == "doubtful" and bool(first)
    return Layout(columns, at + headed, "\n".join(titles), guesses, in_doubt)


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
            only_titles_above = 2 * above <= fullest and above <= max(1, _TITLE_SHARE * fullest)
            if only_titles_above or contrasts(row, [r for _, r in numbered[place + 1 :]]):
                return n
        above = max(above, filled)
        if above >= fullest:
            break
    return numbered[0][0]


def _after_banner(rows: Sequence[Row]) -> int:
    """The header's row, if it follows a few rows of any width and a blank line; else 0."""
    gap = next((n for n, row in enumerate(rows[:_MAX_BANNER]) if n and not _filled(row)), 0)
    start = next((n for n in range(gap, len(rows)) if _filled(rows[n])), 0) if gap else 0
    header, *body = rows[start:] or [[]]
    first_is_table = gap > 2 and contrasts(rows[0], rows[1:gap])
    if not start or first_is_table or len(body) <= gap or any(map(is_typed, header)):
        return 0
    whole = _filled(header) >= max(map(_filled, body))
    return start if whole and (contrasts(header, body) or any(map(is_typed, rows[0]))) else 0


def _grouped(above: Row, header: Row) -> list[str]:
    """The names with their groups' headings, if most repeat and the row above tells them apart."""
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
    typed = [cell for cell in row if is_typed(cell)]
    return not typed or (are_labels(typed) and (len(typed) > 1 or len(row) > 2))
