"""Write the records of a merge. Whatever can be is copied, byte for byte and in long runs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from binoc_vcs.rules.merge.form import Form
from binoc_vcs.rules.merge.formats import Format
from binoc_vcs.rules.merge.text import Record, RecordText, runs
from binoc_vcs.tables.merge.plan import MergePlan, Selection
from binoc_vcs.tables.merge.versions import (
    ABSENT,
    BASE,
    OURS,
    SIDES,
    THEIRS,
    Places,
    all_from,
    changed,
    other,
)
from binoc_vcs.tables.read.cells import Indexes, Mask
from binoc_vcs.tables.read.rows import both

Piece = bytes | memoryview
_COMPOSED = -1
"""In place of the version that a record is copied from."""


class MergeWriter:
    """Gives UTF-8, which `form` turns into the file's own encoding."""

    def __init__(self, format: Format, plan: MergePlan) -> None:
        self.format = format
        self.columns = plan.columns
        self.lines = [format.lines(version) for version in (BASE, *SIDES)]

        def cut(version: int) -> RecordText:
            return format.cut(version, self.lines[version], plan.tables[version].count)

        self.texts = [cut(BASE), *both(plan.tables, lambda n: cut(SIDES[n]))]
        self.form = Form.of(self.lines, [text.line_end for text in self.texts])

    def header(self, names: Selection) -> list[Piece]:
        present = [len(text.bodies) > 0 for text in self.texts]
        rows = np.where(present, names.rows, ABSENT)
        return list(self._records(Selection(rows, names.sources))) if self.format.has_header else []

    def rows(self, selection: Selection) -> Iterator[Piece]:
        rows = selection.rows + (selection.rows != ABSENT) * np.int32(self.format.has_header)
        return self._records(Selection(rows, selection.sources))

    @property
    def converts(self) -> bool:
        """Whether the text of a side is written in another encoding than its own."""
        return any(self.form.converts(self.lines[side]) for side in SIDES)

    @cached_property
    def below(self) -> bytes:
        return self.form.ended(changed(*(self.form.ended(text.below) for text in self.texts)))

    def _records(self, selection: Selection) -> Iterator[Piece]:
        origins = self._origins(selection)
        numbers = np.take_along_axis(selection.rows, np.maximum(origins, 0)[:, None], axis=1)[:, 0]
        breaks = (np.diff(origins) != 0) | (np.diff(numbers) != 1) | (origins[1:] == _COMPOSED)
        for start, count in runs(breaks) if len(origins) else ():
            if origins[start] == _COMPOSED:
                yield self._composed(
                    selection.rows[start].tolist(), selection.sources[start].tolist()
                )
            else:
                yield self.texts[origins[start]].run(numbers[start], count)

    def _origins(self, selection: Selection) -> Indexes:
        """For each row, a side whose line says all that there is to say, or `_COMPOSED`."""
        rows, sources = selection.rows, selection.sources
        origins = np.full(len(rows), _COMPOSED, np.int8)
        for side in SIDES:
            if self._can_copy[side]:
                lines = np.flatnonzero(all_from(sources, side) & (origins == _COMPOSED))
                origins[lines[self._is_untouched(rows[lines], other(side))]] = side
        return origins

    @cached_property
    def _can_copy(self) -> dict[int, bool]:
        return {
            side: self.format.can_copy(side, self.columns)
            and self.form.new_end in (None, self.texts[side].line_end)
            for side in SIDES
        }

    def _is_untouched(self, rows: Places, side: int) -> Mask:
        """Whether a side has nothing to add to each row: it lacks it, or has the base's bytes."""
        found = np.ones(len(rows), np.bool_)
        lines = np.flatnonzero((rows[:, side] != ABSENT) & (rows[:, BASE] != ABSENT))
        found[lines] = self.texts[BASE].same(rows[lines, BASE], self.texts[side], rows[lines, side])
        return found

    def _composed(self, numbers: list[int], sources: list[int]) -> bytes:
        records = [
            None if n == ABSENT else text[n] for text, n in zip(self.texts, numbers, strict=True)
        ]
        body = self.format.compose([r and r.body for r in records], sources, self.columns)
        given = next(filter(None, (records[OURS], records[THEIRS], records[BASE])))
        base, ours, theirs = (record or given for record in records)
        blank_lines = changed(base.blank_lines, ours.blank_lines, theirs.blank_lines)
        line_end = self.form.new_end or changed(base.line_end, ours.line_end, theirs.line_end)
        return b"".join(Record(self.form.ended(blank_lines), body, line_end))
