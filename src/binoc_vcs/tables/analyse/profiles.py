"""Describe each column of two tables, in one pass over each and in bounded memory."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from math import nan

import numpy as np

from binoc_vcs.sdk.data import geometry
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.histogram import Histogram
from binoc_vcs.tables.read import roles, values
from binoc_vcs.tables.read.cells import Cells, Scores
from binoc_vcs.tables.read.rows import Rows, both
from binoc_vcs.tables.read.sides import Sides

MAX_COLUMNS = 200
"""Of a wider table, only the first so many columns are profiled."""
_MAX_CATEGORIES = 1000
_TRIAL_ROWS = 2 * _MAX_CATEGORIES
"""So many rows usually show that a column has too many values, which spares tallying a batch."""
_MAX_CATEGORY_CHARS = 100
_MOST = 0.8
"""A column holds numbers, or dates, if this share of its first filled cells do."""
_CLASSES = re.compile("label|class|categor|target", re.IGNORECASE)
"""Such a column holds classes, even if it is called an id."""
_RUN = 20
"""So many whole numbers that rise from row to row are a counter, and no measurement."""


@dataclass
class Profile:
    """One version of a column."""

    categories: Counter[str] | None
    """None once the column has shown too many different values, or if they would mean nothing."""
    numbers: Histogram | None
    rows: int = 0
    blanks: int = 0

    @property
    def filled(self) -> int:
        return self.rows - self.blanks


@dataclass
class ColumnProfiles:
    name: str
    places: tuple[int, int]
    old: Profile
    new: Profile
    arrivals: Histogram = field(default_factory=Histogram)
    """The numbers in the rows that were added."""
    below: int = 0
    above: int = 0
    """How many new numbers lie beyond either end of the old range."""


def profile(sides: Sides, alignment: Alignment, names: Sequence[str]) -> list[ColumnProfiles]:
    """Of some of the columns that both tables have, by their new names."""
    linked = dict(zip(alignment.shared_names, alignment.columns.items(), strict=True))
    columns = [_blank(name, linked[name], sides, alignment) for name in names[:MAX_COLUMNS]]
    added = np.zeros(alignment.new_count, np.bool_)
    added[alignment.unpaired[1]] = True

    def count(side: int, start: int, cells: Cells, half: int) -> None:
        for column in columns[half::2]:
            own = column.new if side else column.old
            numbers = _add(own, cells.select([column.places[side]]), sides[side].decimal_mark)
            if side and numbers is not None and (before := column.old.numbers):
                column.arrivals.add(_finite(numbers[added[start : start + len(cells)]]))
                column.below += int(np.count_nonzero(numbers < before.minimum))
                column.above += int(np.count_nonzero(numbers > before.maximum))

    for side, rows in enumerate(sides):
        for start, cells in _numbered(rows):
            both(sides, partial(count, side, start, cells))
    return columns


def _numbered(rows: Rows) -> Iterator[tuple[int, Cells]]:
    start = 0
    for cells in filter(len, rows.batches()):
        yield start, cells
        start += len(cells)


def _blank(
    name: str, places: tuple[int, int], sides: Sides, alignment: Alignment
) -> ColumnProfiles:
    """Ids and times take new values with every new row, so only their blanks are counted."""
    glances = [values.filled(side.glance(place)) for side, place in zip(sides, places, strict=True)]
    texts = [*glances[0], *glances[1]]
    numeric = sum(map(values.looks_numeric, texts)) >= _MOST * len(texts)
    dated = sum(not t.isdigit() and bool(values.any_moment(t)) for t in texts) > _MOST * len(texts)
    coded = numeric and (roles.is_called_id(name) or _counts_up(glances[0]))
    serial = dated or roles.is_called_time(name) or coded or name in alignment.key_names
    counted = (not serial or _CLASSES.search(name)) and not any(map(geometry.may_be_one, texts))

    def empty() -> Profile:
        return Profile(
            Counter() if counted else None, Histogram() if numeric and not serial else None
        )

    return ColumnProfiles(name, places, empty(), empty())


def _counts_up(texts: Sequence[str]) -> bool:
    whole = len(texts) >= _RUN and all(map(values.is_whole_number, texts))
    return whole and all(float(a) < float(b) for a, b in pairwise(texts))


def _add(own: Profile, column: Cells, mark: str) -> Scores | None:
    """Count a batch of one column. Returns its numbers, with NaN for other cells."""
    numbers = column.floats(0) if own.numbers and mark == "." else np.full(len(column), nan)
    unread = np.isnan(numbers)
    blank = column.blanks()[:, 0] if unread.any() else unread
    own.rows += len(column)
    own.blanks += int(blank.sum())
    if own.categories is not None:
        own.categories = _with_categories(own.categories, column)
    if own.numbers is None:
        return None
    if len(rest := np.flatnonzero(unread & ~blank)):
        numbers[rest] = [_number(cell, mark) for cell in column.take(rest).column(0)]
    numbers[np.isinf(numbers)] = nan
    own.numbers.add(_finite(numbers))
    return numbers


def _with_categories(known: Counter[str], column: Cells) -> Counter[str] | None:
    worth_a_trial = not known and len(column) > _TRIAL_ROWS
    if worth_a_trial and len(_filled(column.first(_TRIAL_ROWS))) > _MAX_CATEGORIES:
        return None
    filled = _filled(column)
    known.update(filled)
    short = all(len(text) <= _MAX_CATEGORY_CHARS for text in filled)
    return known if short and len(known) <= _MAX_CATEGORIES else None


def _filled(column: Cells) -> dict[str, int]:
    return {c: n for c, n in column.tally(0).items() if c and not values.is_blank(c)}


def _number(cell: Cell, mark: str) -> float:
    text = cell or ""
    try:
        return float(text if mark == "." else "")
    except ValueError:
        exact = values.number(text, mark)
        return nan if exact is None else float(exact)


def _finite(numbers: Scores) -> Scores:
    return numbers[~np.isnan(numbers)]
