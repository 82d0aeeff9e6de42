"""Judge whether a table's first row is its header, by comparing it with the rows below."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise, zip_longest
from typing import Literal

from binoc_vcs.tables.read import values

Row = Sequence[str]
Verdict = Literal["header", "data", "doubtful"]

_JUDGED_COLUMNS = 2000
"""So many columns show what the first row of a wider table is."""
_TYPE_SAMPLE = 12
"""So many rows tell whether a column holds numbers or dates."""
_LABEL_SAMPLE = 5
"""So many rows tell whether years or dates run on below the first row."""
_SHAPE_SAMPLE = 30
"""So many values tell whether a column has one shape."""
_MOST = 0.8
"""The share of a column that must agree on a type or shape. The rest may be notes or typos."""
_FEWEST_OF_A_SHAPE = 4
"""Fewer values than this agree on a shape by chance."""
_YEARS = range(1800, 2101)
_SQL_NULL = "\\N"
_CODE = re.compile(r"[A-Z0-9]{2,}$")
_MARKS: tuple[Callable[[str], object], ...] = (
    re.compile(r"\d").search,
    re.compile(r"@|://").search,
    re.compile(r"[A-Z]{1,5}").fullmatch,
    lambda cell: cell.lower() in ("true", "false", "yes", "no"),
)
"""What every value of a column may have, and its name seldom has."""


def judge(first: Row, body: Sequence[Row]) -> Verdict:
    """A row is `doubtful` if nothing shows what it is, or if the signs disagree."""
    first, body = first[:_JUDGED_COLUMNS], [row[:_JUDGED_COLUMNS] for row in body]
    columns = [_values(cells[1:]) for cells in islice(zip_longest(first, *body), len(first))]
    pairs = [
        (cell.strip(), column)
        for cell, column in zip(first, columns, strict=True)
        if _values([cell])
    ]
    typed = [cell for cell in first if is_typed(cell)]
    contrasting = contrasts(first, body)
    marked = not contrasting and any(_lacks_a_mark(cell, column) for cell, column in pairs)
    if typed and not contrasting and _typed_like_data(first, body):
        return "data"
    wordy = not (typed or contrasting)
    if wordy and (_recurs(first, body) or (not marked and _shaped_like_data(first, columns))):
        return "data"
    named = contrasting or marked or _cased_like_names(pairs)
    suspect = (typed and not are_labels(typed)) or any(cell in column for cell, column in pairs)
    return "header" if named and not suspect else "doubtful"


def is_typed(cell: str) -> bool:
    """Whether a cell is a number or a date."""
    text = cell.strip()
    return values.looks_numeric(text) or bool(text[:1].isdigit() and values.any_moment(text))


def are_labels(cells: Sequence[str]) -> bool:
    """Whether numbers or dates are the kind that head columns: years, 0 1 2, a run of dates."""
    if all(cell.isdecimal() and len(cell) <= len(str(_YEARS[-1])) for cell in cells):
        numbers = list(map(int, cells))
        steps = {b - a for a, b in pairwise(numbers)}
        years = all(number in _YEARS for number in numbers) and 0 not in steps
        return years or (steps == {1} and numbers[0] in (0, 1))
    return len(cells) > 1 and all(map(values.any_moment, cells))


def contrasts(row: Row, body: Sequence[Row]) -> bool:
    """Whether the row has a word above a column of numbers or dates."""
    return any(_values([row[n]]) and not is_typed(row[n]) for n in _typed_columns(body, len(row)))


def _values(cells: Iterable[str | None]) -> list[str]:
    return [cell for cell in values.filled(cells) if cell != _SQL_NULL]


def _typed_columns(body: Sequence[Row], width: int) -> Iterator[int]:
    for place, column in enumerate(islice(zip_longest(*body[:_TYPE_SAMPLE]), width)):
        cells = _values(column)
        if cells and sum(map(is_typed, cells)) >= _MOST * len(cells):
            yield place


def _typed_like_data(first: Row, body: Sequence[Row]) -> bool:
    """Whether the row's numbers and dates stand above others of their kind."""
    places = [place for place, cell in enumerate(first) if is_typed(cell)]
    if not are_labels([first[place] for place in places]):
        return not body or bool(set(places) & set(_typed_columns(body, len(first))))
    below = ([row[place] for place in places if place < len(row)] for row in body[:_LABEL_SAMPLE])
    length = len(first[places[0]])
    alike = [are_labels(cells) and len(cells[0]) == length for cells in below if cells]
    return bool(alike) and all(alike)


def _recurs(first: Row, body: Sequence[Row]) -> bool:
    """Whether most of the row's words come again in their columns, other than in a copy of it."""
    others = [row for row in body if row[1:] != first[1:] or len(row) < 2]
    columns = zip(first, zip_longest(*others), strict=False)
    again = sum(cell in column for cell, column in columns if cell)
    return again > 1 and 2 * again >= len(first)


def _shaped_like_data(first: Row, columns: Sequence[Sequence[str]]) -> bool:
    """Whether the row has the telling shapes of its columns, as AL0 has above BR1 and CI2."""
    pairs = [(cell.strip(), column) for cell, column in zip(first, columns, strict=True)]
    fitting = [cell for cell, column in pairs if _fits(cell, column)]
    strong = [cell for cell in fitting if re.search(r"\d|@|://", cell)]
    if len(strong) > 1 and len({re.sub(r"\d+$", "", cell) for cell in strong}) == 1:
        return False  # numbered names, such as Q1 and Q2
    # ISO is a fair name for a column of ALB and BRA, and a header may lack a name.
    codes = [cell for cell in fitting if cell not in strong and _CODE.fullmatch(cell)]
    has_gap = any(column and not cell for cell, column in pairs[1:])
    return len(strong) + len(codes) + has_gap > 1 or 2 * len(strong) >= len(first) > 0


def _fits(cell: str, column: Sequence[str]) -> bool:
    """Whether most values of a column have the cell's shape, or are codes of its length."""
    sample = column[:_SHAPE_SAMPLE]
    shape, is_code = _shape(cell), _CODE.fullmatch(cell)
    alike = sum(
        _shape(value) == shape or bool(is_code and len(value) == len(cell) and _CODE.match(value))
        for value in sample
    )
    return len(sample) >= _FEWEST_OF_A_SHAPE and alike >= _MOST * len(sample)


def _shape(cell: str) -> str:
    """A for each capital, a for a run of small letters, and 9 for a run of digits."""
    letters = ("A" if c.isupper() else "a" if c.isalpha() else c for c in cell)
    return re.sub(r"\d+", "9", re.sub("a+", "a", "".join(letters)))


def _lacks_a_mark(cell: str, column: Sequence[str]) -> bool:
    enough = len(column) >= _FEWEST_OF_A_SHAPE
    return enough and any(not mark(cell) and all(map(mark, column)) for mark in _MARKS)


def _cased_like_names(pairs: Sequence[tuple[str, Sequence[str]]]) -> bool:
    """Whether the row has no capitals, though every value of one of its columns starts with one."""
    capitalised = (
        len(column) >= _FEWEST_OF_A_SHAPE and all(value[0].isupper() for value in column)
        for _, column in pairs
    )
    return all(cell == cell.lower() for cell, _ in pairs) and any(capitalised)
