"""Files on disk can change under a reader. Nothing that was made of such a file is reported.

Parsers open a file many times, and some read it by path, so the check comes after all reading.
"""

from collections.abc import Callable
from typing import TypeVar

from binoc_vcs.errors import BinocError
from binoc_vcs.sdk import words
from binoc_vcs.sdk.items import Item
from binoc_vcs.sources.disk import CHANGED_WHILE_READ, DiskFile
from binoc_vcs.sources.git import Converted
from binoc_vcs.sources.snapshot import Overlay, Sides, Snapshot, changes
from binoc_vcs.sources.stored import Unknown

_Result = TypeVar("_Result")


def read_stable(sides: Sides, read: Callable[[Snapshot, Snapshot], _Result]) -> _Result:
    """Call `read`. If files changed meanwhile, call it again with those files unavailable."""
    try:
        result = read(*sides)
    except BinocError:  # such as a key policy that half a file broke
        if not any(unstable := _stand_ins(sides)):
            raise
    else:
        if not any(unstable := _stand_ins(sides)):
            return result
    sides = sides[0].overlaid(unstable[0]), sides[1].overlaid(unstable[1])
    result = read(*sides)
    require_stable(sides)
    return result


def require_stable(sides: Sides) -> None:
    """Raise if a file that differs between the sides changed since it was listed."""
    overlays = _stand_ins(sides)
    if paths := {path or item.name for side in overlays for path, item in side.items() if item}:
        being_read = "it was read" if len(paths) == 1 else "they were read"
        raise BinocError(
            f"{words.series(sorted(paths))} changed while {being_read}. "
            "Run again when the writing is done."
        )


def _stand_ins(sides: Sides) -> tuple[Overlay, Overlay]:
    """For each side, an unavailable item in place of each file that changed."""
    overlays: tuple[Overlay, Overlay] = ({}, {})
    if all(snapshot.tree for snapshot in sides):  # nothing is on disk
        return overlays
    for path, *items in changes(sides[0].root, sides[1].root):
        for overlay, item in zip(overlays, items, strict=True):
            if item and _has_changed(item):
                overlay[path] = Unknown(item.name, "file", CHANGED_WHILE_READ)
    return overlays


def _has_changed(item: Item) -> bool:
    while isinstance(item, Converted):
        item = item.source
    return isinstance(item, DiskFile) and item.has_changed()
