"""The formulas of a sheet that changed. One that only followed its cells to new places did not."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from binoc_vcs.rules import references
from binoc_vcs.rules.references import Coordinate, Reference
from binoc_vcs.rules.table.shifts import LineShift
from binoc_vcs.sdk import MAX_EXAMPLES, VALUES, Block, Edit, Example, words
from binoc_vcs.sdk.data.definitions import Formulas, Place
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.read.sides import open_sides

if TYPE_CHECKING:
    from binoc_vcs.tables.read.cells import Indexes

Shifts = tuple[LineShift, LineShift]
"""Of the rows, and of the columns."""
_MAX_CHARS = 200
_MAX_PLACES = 4


class _FormulaChange(NamedTuple):
    old_place: Place
    place: Place
    before: str | None
    after: str | None

    @property
    def kind(self) -> str:
        return "changed" if self.before and self.after else "added" if self.after else "removed"


def edits(
    old: Formulas, new: Formulas, links: Mapping[int, int], partner: Indexes, *, shown: bool
) -> tuple[list[Edit], list[Block]]:
    """A change that was filled down a column is told once."""
    if old.dialect != new.dialect or old.by_place == new.by_place:
        return [], []
    runs: dict[Hashable, list[_FormulaChange]] = {}
    for change in sorted(_Sheets(old, new, links, partner).changes(), key=lambda c: c.place):
        patterns = _pattern(change.before, change.old_place), _pattern(change.after, change.place)
        runs.setdefault((change.place[1], patterns), []).append(change)
    found = []
    for kind in dict.fromkeys(run[0].kind for run in runs.values()):
        alike = [run for run in runs.values() if run[0].kind == kind]
        count, places = sum(map(len, alike)), list(map(_where, alike))
        named = len(places) <= _MAX_PLACES
        where = f" ({words.series(places)})" if named else ""
        summary = f"{words.count(count, 'formula')} {kind}{where}"
        params = {"change": kind, "count": count} | ({"cells": places} if named else {})
        found.append(Edit("sheet.formulas", summary, params, words.tags("formula-change")))
    examples = tuple(_example(run) for run in list(runs.values())[:MAX_EXAMPLES])
    return found, [
        Block("formulas", VALUES, "Formula", len(runs), examples)
    ] if shown and runs else []


class _Sheets:
    """Two versions of a sheet, and how it and the sheets that it refers to have shifted."""

    def __init__(
        self, old: Formulas, new: Formulas, links: Mapping[int, int], partner: Indexes
    ) -> None:
        self.old, self.new = old, new
        self.own = _shifts(old, new, links, partner)
        self.others: dict[tuple[str, str], Shifts | None] = {(old.sheet, new.sheet): self.own}

    def changes(self) -> Iterator[_FormulaChange]:
        """The formulas of a row or a column that came or went are part of that news."""
        rows, columns = (
            shift.extended(
                _described(self.old, axis, shift.pairs),
                _described(self.new, axis, set(shift.pairs.values())),
            )
            for axis, shift in enumerate(self.own)
        )
        old_rows, old_columns = ({b: a for a, b in pairs.items()} for pairs in (rows, columns))
        for place, before in self.old.by_place.items():
            if place[0] in rows and place[1] in columns:
                target = rows[place[0]], columns[place[1]]
                after = self.new.by_place.get(target)
                if after is None or not self._same(_FormulaChange(place, target, before, after)):
                    yield _FormulaChange(place, target, before, after)
            elif self._is_loose(0, place, rows, columns):
                yield _FormulaChange(place, place, before, None)
        for place, after in self.new.by_place.items():
            if place[0] in old_rows and place[1] in old_columns:
                if (source := (old_rows[place[0]], old_columns[place[1]])) not in self.old.by_place:
                    yield _FormulaChange(source, place, None, after)
            elif self._is_loose(1, place, old_rows, old_columns):
                yield _FormulaChange(place, place, None, after)

    def _is_loose(self, side: int, place: Place, *paired: Mapping[int, int]) -> bool:
        """Whether an unpaired formula lies outside the rows and columns that came or went."""
        lines = zip(place, paired, self.own, strict=True)
        return all(
            line in pairs or line not in shift.in_table[side] for line, pairs, shift in lines
        )

    def _same(self, change: _FormulaChange) -> bool:
        if change.before == change.after:
            return True
        (shape, old), (new_shape, new) = (references.split(f or "") for f in change[2:])
        copied = [b - a for a, b in zip(change.old_place, change.place, strict=True)]
        pairs = zip(old, new, strict=False)
        return shape == new_shape and all(self._same_target(a, b, copied) for a, b in pairs)

    def _same_target(self, old: Reference, new: Reference, copied: Sequence[int]) -> bool:
        """`copied` is how far the formula itself moved, down and to the right."""
        if old == new:
            return True
        shifts = self._shifts_of(old.sheet or self.old.sheet, new.sheet or self.new.sheet)
        axes = zip(old[1:], new[1:], shifts or (), copied, strict=False)
        return bool(shifts) and all(_same_lines(*axis) for axis in axes)

    def _shifts_of(self, old: str, new: str) -> Shifts | None:
        """None unless the two names are of one sheet, perhaps renamed."""
        if (old, new) not in self.others:
            renamed = old not in self.new.sheets and new not in self.old.sheets
            known = old in self.old.sheets and new in self.new.sheets and (old == new or renamed)
            self.others[old, new] = self._aligned(old, new) if known else None
        return self.others[old, new]

    def _aligned(self, old_name: str, new_name: str) -> Shifts | None:
        old, new = self.old.sheets[old_name](), self.new.sheets[new_name]()
        found = align(*open_sides(old, new, TableSettings()), TableSettings())
        if not (old.formulas and new.formulas):
            return None
        return _shifts(old.formulas, new.formulas, found.columns, found.partner)


def _shifts(old: Formulas, new: Formulas, links: Mapping[int, int], partner: Indexes) -> Shifts:
    paired = zip(old.rows, partner.tolist(), strict=False)
    rows = {old.above: new.above} | {
        row: new.rows[n] for row, n in paired if 0 <= n < len(new.rows)
    }
    both = old.columns and new.columns  # an empty sheet borrows the other's columns
    columns = {old.columns[i]: new.columns[j] for i, j in links.items() if both}
    return LineShift(rows, old.rows, new.rows), LineShift(columns, old.columns, new.columns)


def _same_lines(
    old: Sequence[Coordinate], new: Sequence[Coordinate], shift: LineShift, copied: int
) -> bool:
    """Whether the rows, or the columns, of two references are the same ones."""
    if [line.fixed for line in old] != [line.fixed for line in new]:
        return False
    ends = (
        b.number - a.number in (0, 0 if a.fixed else copied) or shift.leads(a.number, b.number)
        for a, b in zip(old, new, strict=True)
    )
    numbers = ([line.number for line in lines] for lines in (old, new))
    return all(ends) or (len(old) > 1 and shift.spans_alike(*numbers))


def _described(formulas: Formulas, axis: int, paired: Collection[int]) -> Mapping[int, Hashable]:
    """Each unpaired row or column that has formulas, described by their shapes."""
    shapes: dict[int, set[str]] = {}
    for place, formula in formulas.by_place.items():
        if place[axis] not in paired:
            shapes.setdefault(place[axis], set()).add(references.split(formula)[0])
    return {line: frozenset(found) for line, found in shapes.items()}


def _pattern(formula: str | None, place: Place) -> Hashable:
    """What a formula has in common with its copies in other rows."""
    shape, found = references.split(formula or "")
    return shape, tuple(
        (sheet, tuple(n if fixed else n - place[0] for n, fixed in rows), columns)
        for sheet, rows, columns in found
    )


def _where(run: Sequence[_FormulaChange]) -> str:
    first, last = (references.address(*change.place) for change in (run[0], run[-1]))
    if run[-1].place[0] - run[0].place[0] + 1 > len(run):
        return f"{words.count(len(run), 'cell')} of {first}:{last}"
    return f"{first}:{last}" if len(run) > 1 else first


def _example(run: Sequence[_FormulaChange]) -> Example:
    first = run[0]
    more = f" and {len(run) - 1:,} more below it" if len(run) > 1 else ""
    versions = words.focus_given(first.before, first.after, _MAX_CHARS)
    return Example({"at": references.address(*first.place) + more}, *versions)
