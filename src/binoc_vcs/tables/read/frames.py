"""The large implementation of `Cells`, on polars."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from binoc_vcs.sdk.data.artifacts import NULL, Cell
from binoc_vcs.sdk.data.sparse import Sparse
from binoc_vcs.tables.read.cells import Grid, Hashes, Indexes, ListCells, Mask, Respelling
from binoc_vcs.tables.read.values import LOOSE_BLANKS, LOOSE_NUMBER, PLAIN_NUMBER


class FrameCells:
    """Columns are known by place; the frame's names mean nothing."""

    def __init__(self, frame: pl.DataFrame, length: int | None = None) -> None:
        self.frame = frame
        self.length = frame.height if length is None else length

    @classmethod
    def of(cls, batch: pl.DataFrame | ListCells) -> FrameCells:
        if isinstance(batch, ListCells):
            return cls._of([_series(column) for column in batch.columns], len(batch))
        return cls(batch)

    @classmethod
    def _of(cls, series: Sequence[pl.Series], length: int) -> FrameCells:
        return cls(pl.DataFrame([s.alias(f"c{n}") for n, s in enumerate(series)]), length)

    @property
    def width(self) -> int:
        return self.frame.width

    def __len__(self) -> int:
        return self.length

    def take(self, rows: Indexes) -> FrameCells:
        frame = self.frame[pl.Series(rows, dtype=pl.UInt32)] if self.width else self.frame
        return FrameCells(frame, len(rows))

    def first(self, count: int) -> FrameCells:
        return self if count >= self.length else self.take(np.arange(count))

    def select(self, columns: Sequence[int]) -> FrameCells:
        if list(columns) == list(range(self.width)):
            return self
        return self._of([self._series(column) for column in columns], self.length)

    def followed_by(self, others: Sequence[FrameCells]) -> FrameCells:
        parts = [self, *others]
        columns = range(max(part.width for part in parts))
        if not others or not columns:
            return FrameCells(self.frame, sum(map(len, parts)))
        frames = [part.select(columns).frame.clone() for part in parts]
        for frame in frames:
            frame.columns = [f"c{n}" for n in columns]
        return FrameCells(pl.concat(frames, rechunk=True))

    def replaced(self, columns: Mapping[int, Sequence[Cell]]) -> FrameCells:
        if not columns:
            return self
        series = [_series(columns[n]) if n in columns else old for n, old in enumerate(self.frame)]
        return self._of(series, self.length)

    def respelled(self, respellings: Mapping[int, Respelling]) -> FrameCells:
        def respell(series: pl.Series, respelling: Respelling) -> pl.Series:
            series = series.fill_null("")
            found = series.filter(series.str.contains(respelling.pattern)).unique().to_list()
            changed = {cell: respelling.function(cell) for cell in found}
            return series.replace(changed) if changed else series

        series = [
            respell(s, respellings[n]) if n in respellings else s for n, s in enumerate(self.frame)
        ]
        return self._of(series, self.length)

    def column(self, column: int) -> Sequence[Cell]:
        return self._series(column).to_list()

    def rows(self) -> Sequence[Sequence[Cell]]:
        return self.frame.rows() if self.width else [()] * self.length

    def tally(self, column: int) -> Mapping[Cell, int]:
        return dict(self._series(column).value_counts().iter_rows())

    def hashes(self) -> Hashes:
        if not self.width:
            return np.zeros(self.length, np.uint64)
        return self.frame.hash_rows().to_numpy()

    def loose_hashes(self) -> Grid:
        text = pl.first().fill_null("").str.strip_chars().str.to_lowercase()
        loose = text.str.replace_all(",", ".", literal=True).str.replace(
            LOOSE_NUMBER, "${1}${2}${3}"
        )
        hashed = pl.when(text.is_in(sorted(LOOSE_BLANKS))).then(0).otherwise(loose.hash())
        return self._per_cell(hashed).astype(np.uint32)

    def blanks(self) -> NDArray[np.bool_]:
        cell = pl.first()
        visible = self._per_cell(cell.is_between(pl.lit("!"), pl.lit("~")).fill_null(False))
        if visible.all():  # which is four times as quick to see as stripping each cell
            return ~visible
        return self._per_cell(((cell.str.strip_chars() == "") | (cell == NULL)).fill_null(True))

    def beyond_ascii(self) -> Mask:
        text = pl.first().str
        found = self._per_cell((text.len_bytes() != text.len_chars()).fill_null(False))
        return np.asarray(found.any(axis=1))

    def equal(self, column: int, cell: str) -> Mask:
        return self._series(column).eq_missing(cell).to_numpy()

    def contains(self, pattern: str) -> Mask:
        found = self._per_cell(pl.first().str.contains(pattern).fill_null(False))
        return np.asarray(found.any(axis=1))

    def columns_with(self, pattern: str) -> set[int]:
        found = self.frame.select(pl.all().str.contains(pattern).any()).rows()
        return {n for row in found for n, matched in enumerate(row) if matched}

    def differences(self, other: FrameCells) -> dict[int, Indexes]:
        masks = (a.ne_missing(b) for a, b in zip(self.frame, other.frame, strict=True))
        return {n: np.flatnonzero(mask.to_numpy()) for n, mask in enumerate(masks) if mask.any()}

    def plain_numbers(self, column: int) -> NDArray[np.float64]:
        plain = self._series(column).str.contains(PLAIN_NUMBER).fill_null(False).to_numpy()
        return np.where(plain, self.floats(column), np.nan)

    def floats(self, column: int) -> NDArray[np.float64]:
        return self._series(column).cast(pl.Float64, strict=False).to_numpy(writable=True)

    def _series(self, column: int) -> pl.Series:
        if column < self.width:
            return self.frame.to_series(column)
        return pl.Series(dtype=pl.String).clear(self.length)

    def _per_cell(self, expression: pl.Expr) -> NDArray[np.bool_]:
        """One call on all columns stacked is far cheaper than a call for each."""
        stacked = pl.concat(self.frame.get_columns()) if self.width else pl.Series(dtype=pl.String)
        results = stacked.to_frame().select(expression).to_series().to_numpy()
        return results.reshape(self.width, self.length).T


def _series(cells: Sequence[Cell]) -> pl.Series:
    return pl.Series(list(cells) if isinstance(cells, Sparse) else cells, dtype=pl.String)
