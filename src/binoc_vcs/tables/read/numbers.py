"""Read a column of cells as numbers, in bulk."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.read import values
from binoc_vcs.tables.read.cells import Cells, Mask

Floats = NDArray[np.float64]
_is_plain = re.compile(values.PLAIN_NUMBER).match


def of_column(cells: Cells, mark: str, wanted: Mask | None = None) -> Floats:
    """The first column, given its decimal mark. A code or any other text gives NaN.

    So may a row that is not `wanted`.
    """
    found = cells.plain_numbers(0) if mark == "." else np.full(len(cells), np.nan)
    rest = np.flatnonzero(np.isnan(found) if wanted is None else np.isnan(found) & wanted)
    found[rest] = [of_cell(cell, mark) for cell in cells.take(rest).column(0)]
    return found


def of_cell(cell: Cell, mark: str = ".") -> float:
    if not cell or cell[0].isalpha():
        return np.nan
    if mark == "." and _is_plain(cell):
        return float(cell)
    number = None if values.is_long_code(cell) else values.number(cell, mark)
    return np.nan if number is None else float(number)
