"""Read boxes out of an array that a file holds uncompressed.

A memory map would be shorter, but ends the process if the file is cut while it is read.
"""

from __future__ import annotations

import math
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.arrays.model import Box, Shape
from binoc_vcs.sdk import DamagedError, Item
from binoc_vcs.sdk.items import reading

_CHEAP = 1 << 15
"""Reading so many needless bytes costs less than a further call."""


@frozen
class Strided:
    item: Item
    offset: int
    dtype: np.dtype[Any]
    strides: Shape

    def __call__(self, box: Box) -> NDArray[Any]:
        block = np.empty([part.stop - part.start for part in box], self.dtype)
        start = sum(part.start * step for part, step in zip(box, self.strides, strict=True))
        if block.nbytes:
            with reading(self.item), self.item.local_path().open("rb") as stream:
                self._fill(block, stream, self.offset + start)
        return block

    def span(self, shape: Shape) -> int:
        """The bytes from the first value of a box to the end of its last."""
        reach = sum((n - 1) * step for n, step in zip(shape, self.strides, strict=True))
        return reach + self.dtype.itemsize if all(shape) else 0

    def _fill(self, block: NDArray[Any], stream: IO[bytes], start: int) -> None:
        """Read at once what lies close together, and else halve the box."""
        span = self.span(block.shape)
        if span <= 2 * block.nbytes + _CHEAP:
            stream.seek(start)
            if len(data := stream.read(span)) < span:
                raise DamagedError("the array is cut short")
            block[...] = np.ndarray(block.shape, self.dtype, data, strides=self.strides)
            return
        axis = max(range(block.ndim), key=lambda n: (block.shape[n] > 1) * self.strides[n])
        half = block.shape[axis] // 2
        first, second = np.split(block, [half], axis)
        self._fill(first, stream, start)
        self._fill(second, stream, start + half * self.strides[axis])


def packed(shape: Shape, itemsize: int, *, fortran: bool = False) -> Shape:
    """The strides of an array without gaps."""
    faster = (shape[:axis] if fortran else shape[axis + 1 :] for axis in range(len(shape)))
    return tuple(itemsize * math.prod(lengths) for lengths in faster)
