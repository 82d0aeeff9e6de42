"""Compare the pixels of two images that have one size, mode and number of frames."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from binoc_vcs.rules.images.picture import Picture

MAX_PIXELS = 64_000_000
"""Over all frames. A decoded image takes 4 bytes a pixel, so a pair stays near 512 MB."""
_SQUARE = 16
"""Lossy codecs blur single pixels, but keep the mean of a square of this side."""
_SLIGHT_BRIGHTNESS, _SLIGHT_COLOUR = 12, 32
"""Of 255 levels, how far JPEG moves a square's mean, down to a quality of about 30."""
_LUMA = (0.299, 0.587, 0.114)
"""The weights of red, green and blue in brightness."""
_STRIP = 16 * _SQUARE
"""So many lines are copied out of the decoded images at a time."""


@dataclass
class PixelDifference:
    total: int = 0
    changed: int = 0
    box: tuple[int, ...] = ()
    """The left, top, right and bottom of the changed pixels, all inclusive."""
    slight: bool = True
    """Whether lossy compression could account for all of it."""
    indexes_changed: bool = False
    """Whether pixels point to other entries of the palette. In a mask, the indexes are labels."""

    def include(self, old: NDArray[np.generic], new: NDArray[np.generic], top: int) -> None:
        """Add one strip, given as arrays of lines, columns and bands."""
        differs = ((old != new) & ((old == old) | (new == new))).any(axis=2)  # NaN equals NaN
        self.total += differs.size
        if not differs.any():
            return
        self.changed += int(differs.sum())
        columns, lines = np.flatnonzero(differs.any(0)), top + np.flatnonzero(differs.any(1))
        left, upper, right, lower = self.box or (columns[0], lines[0], 0, 0)
        edges = min(left, columns[0]), upper, max(right, columns[-1]), max(lower, lines[-1])
        self.box = tuple(map(int, edges))
        self.slight = self.slight and old.dtype == np.uint8 and _is_slight(old, new, top)


def compare(old: Picture, new: Picture) -> PixelDifference | None:
    """None if a later frame has another size or mode on each side, or the limit is passed."""
    found = PixelDifference()
    for frame in range(new.frames):
        room = MAX_PIXELS - found.total
        ours, theirs = _frame(old, frame, room), _frame(new, frame, room)
        if not (ours and theirs) or ours.size != theirs.size:
            return None
        for top in range(0, ours.height, _STRIP):
            box = (0, top, ours.width, min(top + _STRIP, ours.height))
            strips = ours.crop(box), theirs.crop(box)
            if ours.mode == theirs.mode == "P":
                found.indexes_changed |= strips[0].tobytes() != strips[1].tobytes()
            if ours.mode != theirs.mode or ours.mode in ("P", "PA"):
                strips = strips[0].convert("RGBA"), strips[1].convert("RGBA")
            before, after = (np.atleast_3d(np.asarray(strip)) for strip in strips)
            found.include(before, after, top)
    return found


def _frame(picture: Picture, number: int, room: int) -> Image.Image | None:
    with picture.decoding():
        image = picture.image
        if picture.frames > 1:
            image.seek(number)
        if image.width * image.height > room:
            return None
        image.load()
        return image


def _is_slight(old: NDArray[np.generic], new: NDArray[np.generic], top: int) -> bool:
    """Whether every square of a strip kept its mean. A part of one at an edge counts for less."""
    sums = new.astype(np.int32) - old.astype(np.int32)
    for axis in (0, 1):
        sums = np.add.reduceat(sums, range(0, sums.shape[axis], _SQUARE), axis)
    means = sums / (min(top + old.shape[0], _SQUARE) * min(old.shape[1], _SQUARE))
    brightness = means[..., :3] @ _LUMA if means.shape[2] >= len(_LUMA) else means
    return bool(abs(brightness).max() <= _SLIGHT_BRIGHTNESS and abs(means).max() <= _SLIGHT_COLOUR)
