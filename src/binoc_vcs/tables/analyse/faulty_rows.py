"""Find the rows behind an alarm, so that it can name them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import keyed
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse import health
from binoc_vcs.tables.changes import edited_rows, unpaired_rows
from binoc_vcs.tables.read.cells import Cells, Hashes, Indexes, Mask
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides

_Test = Callable[[Rows, Cells], Mask]


def find(sides: Sides, alignment: Alignment, alarms: Iterable[str]) -> dict[str, list[int]]:
    """For each alarm, the first rows of the new table that this change gave its fault."""
    found = {}
    for name in alarms:
        if name == "duplicate-rows":
            rows = _repeating(sides[1].hashes(alignment.compared(1)), alignment)
        elif name == "key-repeats":
            rows = _repeating(
                keyed.key_hashes(sides, alignment.key, declared=False)[1].hashes, alignment
            )
        elif name in _TESTS:
            rows = _newly(_TESTS[name], sides, alignment, edited_too=name == "ragged-rows")
        else:
            continue
        found[name] = np.sort(rows)[:MAX_EXAMPLES].tolist()
    return found


def _newly(test: _Test, sides: Sides, alignment: Alignment, *, edited_too: bool) -> Indexes:
    old, new = sides
    found = [b.numbers[test(new, b.cells)] for b in unpaired_rows(new, 1, alignment)]
    for batch in edited_rows(old, new, alignment) if edited_too else ():
        found.append(batch.numbers[1][test(new, batch.cells[1]) & ~test(old, batch.cells[0])])
    return np.concatenate([alignment.edited[:0], *found])


def _repeating(hashes: Hashes, alignment: Alignment) -> Indexes:
    """The added or edited rows that have the hash of an unchanged row or of an earlier one."""
    changed = np.sort(np.concatenate([alignment.unpaired[1], alignment.partner[alignment.edited]]))
    first = np.zeros(len(changed), np.bool_)
    first[joins.first_of_each(hashes[changed])] = True
    return changed[~first | joins.among(hashes[changed], np.delete(hashes, changed))]


def _is_ragged(rows: Rows, cells: Cells) -> Mask:
    width = len(rows.table.columns)
    ends = zip(cells.column(max(0, width - 1)), cells.column(width), strict=True)
    return np.array([last is None or surplus is not None for last, surplus in ends], np.bool_)


_TESTS: dict[str, _Test] = {
    "ragged-rows": _is_ragged,
    "text-damaged": lambda rows, cells: health.damaged(cells),
    "header-repeated": lambda rows, cells: health.spell_header(cells, rows.table),
}
