"""Decide which old column became which new column."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import compress, islice, product

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.artifacts import placeholder
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import dates, rivals
from binoc_vcs.tables.align.alignment import Links
from binoc_vcs.tables.read import kinds, values
from binoc_vcs.tables.read.cells import Cells, Grid, Indexes
from binoc_vcs.tables.read.rows import Rows, both

_PERIOD = re.compile(
    r"\d+(?:[-/.]\d+)+|(?:18|19|20)\d\d(?:[-_ ]?[QM]?\d+)?|(?<![a-z])(?:Q[1-4]|"
    + "|".join(f"{month[:3]}(?:{month[3:]})?" for month in values.MONTHS)
    + ")(?![a-z])",
    re.IGNORECASE,
)
_SKETCH = 256
"""The values of each column that are kept to compare its set of values with another's."""
_ROWS = 200
"""The matched rows on which a rename is tested."""
_AGREEING = 0.5
"""Two columns are one if they agree in this share of their values, beyond chance."""
_NEARLY_CONSTANT = 0.9
"""Columns that would agree in this share of rows by chance must agree in more than that."""
_ALIKE_NAMES = 0.6
"""From this likeness on, two names may be those of one column that has a single value."""
_SHORT_NAME = 3
"""A name of up to this many letters lies inside others by chance."""
_MAX_CLOSE_READINGS = 400
"""The most pairs of columns that are compared cell by cell, beyond their loose hashes."""


def by_name(sides: Sequence[Rows]) -> Links:
    """Link the columns that kept their names. Unnamed ones need an unchanged header."""
    old, new = (side.names for side in sides)
    steady = list(sides[0].table.columns) == list(sides[1].table.columns)
    places = {name: n for n, name in enumerate(new) if steady or name != placeholder(n)}
    return {n: places[name] for n, name in enumerate(old) if name in places}


def unlinked(sides: Sequence[Rows], links: Links, ignored: Collection[str]) -> list[list[int]]:
    return [
        [n for n, name in enumerate(side.names) if n not in taken and name not in ignored]
        for side, taken in zip(sides, (links.keys(), set(links.values())), strict=True)
    ]


def likely_renames(sides: Sequence[Rows], spare: Sequence[Sequence[int]]) -> Links:
    """Guess at renames before rows are matched, from the sets of values that columns hold."""
    sketches = both(sides, lambda n: _sketches(sides[n], spare[n]))
    old, new = ([set(column) - {0} for column in side.T.tolist()] for side in sketches)
    pairs = rivals.propose(*sketches)
    return _best(sides, {(spare[0][i], spare[1][j]): _overlap(old[i], new[j]) for i, j in pairs})


def renames(sides: Sequence[Rows], spare: Sequence[Sequence[int]], partner: Indexes) -> Links:
    """Link the spare columns whose values agree in matched rows, more than chance would have it."""
    ours, theirs = joins.pairs(partner)
    # Drawn by the sum of the two row numbers, which is the same whichever side is the older.
    drawn = joins.drawn(ours + theirs, _ROWS)
    order = np.lexsort((np.minimum(ours, theirs)[drawn], (ours + theirs)[drawn]))
    rows = ours[drawn][order], theirs[drawn][order]
    old, new = both(sides, lambda n: sides[n].take(rows[n]).select(spare[n]))
    scores = {
        (spare[0][i], spare[1][j]): score
        for (i, j), score in _agreements(old, new).items()
        if score >= _AGREEING
        and _credible(
            sides,
            spare[0][i],
            spare[1][j],
            score,
            max(len(set(old.column(i))), len(set(new.column(j)))),
        )
    }
    # Two blank columns have only their names to go by: one must hold the other.
    blank = [compress(spare[n], map(all, (old, new)[n].blanks().T)) for n in (0, 1)]
    for i, j in islice(product(*blank), _MAX_CLOSE_READINGS if len(old) else 0):
        short, long = sorted([_plain(sides[0].names[i]), _plain(sides[1].names[j])], key=len)
        if len(short) > _SHORT_NAME and short in long and not short[-1].isdigit():
            scores[i, j] = _AGREEING
    links = _best(sides, scores)
    # Without evidence from values, a name still counts if only its spelling or nothing changed.
    left = _by_meaning(sides[0].names, [i for i in spare[0] if i not in links])
    taken = set(links.values())
    right = _by_meaning(sides[1].names, [j for j in spare[1] if j not in taken])
    return links | {i: right[name] for name, i in left.items() if name and name in right}


def crossed(sides: Sequence[Rows], links: Links) -> Links:
    """Other links, if the first rows show that several columns hold each other's values now."""
    old, new = (
        [set(c) - {0} for c in s.head.select(range(s.width)).loose_hashes().T.tolist()]
        for s in sides
    )
    stale = {i: j for i, j in links.items() if _overlap(old[i], new[j]) < _AGREEING}
    if len(stale) ** 2 > _MAX_CLOSE_READINGS:
        return {}
    pairs = product(stale, stale.values())
    moved = _best(sides, {(i, j): _overlap(old[i], new[j]) for i, j in pairs})
    return {i: j for i, j in links.items() if i not in stale} | moved if len(moved) > 1 else {}


def _overlap(old: set[int], new: set[int]) -> float:
    """The share of two sets' values that both hold."""
    return 2 * len(old & new) / max(1, len(old) + len(new))


def _by_meaning(names: Sequence[str], columns: Sequence[int]) -> dict[str, int]:
    """Index columns by their names, without case or punctuation and with dates in one form."""
    order = values.date_orders(names)[0]
    return {_plain(dates.DateReading(order)(names[n])): n for n in columns}


def _credible(sides: Sequence[Rows], i: int, j: int, score: float, variety: int) -> bool:
    """Whether two columns that agree so well, and have so many different values, are one.

    Constants agree by chance, and so may the period that left a table and the one that came.
    """
    old, new = sides[0].names[i], sides[1].names[j]
    constant = variety < 2 < min(side.count for side in sides)
    periods = [_PERIOD.findall(name.lower()) for name in (old, new)]
    if all(periods) and periods[0] != periods[1] and _PERIOD.sub("", old) == _PERIOD.sub("", new):
        return score == 1 and not constant
    return not constant or i == j or _likeness(old, new) >= _ALIKE_NAMES


def _likeness(old: str, new: str) -> float:
    return SequenceMatcher(None, _plain(old), _plain(new)).quick_ratio()


def _agreements(old: Cells, new: Cells) -> dict[tuple[int, int], float]:
    """For each old and new column of some paired rows, the share of filled rows that agree."""
    a, b = old.loose_hashes(), new.loose_hashes()
    close = a.shape[1] * b.shape[1] <= _MAX_CLOSE_READINGS
    scores = {}
    # Here a value is the same only in the same row.
    by_row = np.arange(len(a), dtype=np.uint32)[:, None] * 2 + 1
    for i, j in rivals.propose(a * by_row, b * by_row):
        telling = (a[:, i] != 0) | (b[:, j] != 0)
        ours, theirs = a[telling, i], b[telling, j]
        if not (rows := len(ours)):
            continue
        share = float(np.mean(ours == theirs))
        if _AGREEING <= share < 1:
            chance = _chance(ours, theirs)
            if chance < _NEARLY_CONSTANT:
                share = (share - chance) / (1 - chance)
            elif share <= _NEARLY_CONSTANT:
                share = 0
        elif share < _AGREEING and (close or i == j):
            versions = old.column(i), new.column(j)
            share = max(kinds.count_same(*versions), kinds.count_same(*versions[::-1])) / rows
        scores[i, j] = share
    return scores


def _chance(a: NDArray[np.uint32], b: NDArray[np.uint32]) -> float:
    """How often two columns would agree if their rows were paired at random."""
    return float((a[:, None] == b).mean())


def _sketches(side: Rows, columns: Sequence[int]) -> Grid:
    """Sample each column by its smallest hashes, so that the order of rows does not matter."""
    sketches = np.zeros((_SKETCH, len(columns)), np.uint32)
    for cells in side.batches():
        for n, hashes in enumerate(cells.select(columns).loose_hashes().T):
            seen = np.append(sketches[:, n], hashes)
            smallest = joins.distinct(seen[seen != 0])[:_SKETCH]
            sketches[: len(smallest), n] = smallest
    return sketches


def _best(sides: Sequence[Rows], scores: Mapping[tuple[int, int], float]) -> Links:
    """Link columns by their scores. Between equals, the closer name and then place decide."""
    old, new = (side.names for side in sides)

    def merit(pair: tuple[int, int]) -> tuple[float, float, int, int]:
        i, j = pair
        return -round(scores[pair], 2), -round(_likeness(old[i], new[j]), 1), abs(i - j), i + j

    links: Links = {}
    taken = set()
    for i, j in sorted((pair for pair, score in scores.items() if score >= _AGREEING), key=merit):
        if i not in links and j not in taken:
            links[i] = j
            taken.add(j)
    return links


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
