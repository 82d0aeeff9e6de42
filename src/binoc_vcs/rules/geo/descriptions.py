"""Words for what happened to one geometry."""

from __future__ import annotations

import math

from binoc_vcs.rules.geo.layers import WGS84, System
from binoc_vcs.sdk import words
from binoc_vcs.tables.geometry import differences, naming
from binoc_vcs.tables.geometry.differences import Change
from binoc_vcs.tables.geometry.shapes import Shape

PLAIN = {
    "swapped": "had x and y exchanged",
    "reversed": "reversed in direction",
    "heights": "changed only in heights or measures",
    "noise": "changed only by floating-point noise",
    "projected": "went from what look like degrees to projected coordinates",
    "unprojected": "went from projected coordinates to what look like degrees",
    "respelled": "written differently, with the same shape",
    "unread": "changed in the stored bytes",
    "unexamined": "changed (not examined)",
}
"""The kinds of change that have no size."""
_COMPASS = (
    "east",
    "north-east",
    "north",
    "north-west",
    "west",
    "south-west",
    "south",
    "south-east",
)
_LENGTHS = (("km", 1000), ("m", 1), ("cm", 0.01), ("mm", 0.001))
_LEAST_PERCENT = 0.01
"""A smaller change of area is not worth its words."""


def of_change(change: Change, system: System | None) -> str:
    """To follow the name of the geometry's column."""
    if change.kind in PLAIN or not change.shapes:
        return PLAIN[change.kind]
    old, new = change.shapes
    far = length(change.distance, change.metres, system)
    if change.kind == "retyped":
        return f"({naming.of_shape(old)}) → ({naming.of_shape(new)})"
    if change.kind == "rounded":
        return f"rounded to {change.decimals} decimals, by {up_to(far)}"
    if change.kind == "moved":
        on_globe = system and system.unit == "degree" and (change.metres or 0) >= _LENGTHS[-1][1]
        return f"moved {far}{f' {_direction(old, new)}' if on_globe else ''}"
    return f"reshaped: {', '.join(filter(None, _reshaping(change, old, new, far)))}"


def outcome(old: str, new: str) -> str | None:
    """A geometry of a document as it is now and, unless it is another thing, how it became so."""
    change = differences.between(old, new)
    if not (change and change.shapes) or change.kind == "retyped":
        return None
    how = of_change(change, WGS84)
    return f"({naming.of_shape(change.shapes[1])}; {how})"


def length(distance: float, metres: float | None, system: System | None) -> str:
    """In metres where the reference system allows, and else in its own units."""
    unit = system.unit if system else ""
    amount = metres if unit == "degree" else distance if unit == "metre" else None
    if amount is None:
        spelled = _three_digits(distance)
        return f"{spelled} {'unit' if spelled == '1' else 'units'}"
    fitting = (f"{_three_digits(amount / size)} {n}" for n, size in _LENGTHS if amount >= size)
    return next(fitting, "under 1 mm")


def _reshaping(change: Change, old: Shape, new: Shape, far: str) -> list[str]:
    before, after = len(old.vertices), len(new.vertices)
    if change.shifted:
        far = up_to(far) if change.shifted > 1 else far
        some = "all" if change.shifted == after else f"{change.shifted:,} of"
        said = [f"{some} {naming.vertices(after)} moved {far}"]
    else:
        said = [f"{before:,} → " * (before != after) + naming.vertices(after)]
    holes = [sum(len(part.paths) - 1 for part in shape.parts) for shape in (old, new)]
    for noun, (a, b) in (("part", (len(old.parts), len(new.parts))), ("hole", holes)):
        said.append(f"{a:,} → {words.count(b, noun)}" if a != b else "")
    if old.area > 0 and abs(growth := 100 * (new.area / old.area - 1)) >= _LEAST_PERCENT:
        said.append(f"area {'+' if growth > 0 else '-'}{_three_digits(abs(growth))}%")
    if naming.bounds(old.bounds) != (now := naming.bounds(new.bounds)) and not change.shifted:
        said.append(f"bounds now {now}")
    return said


def _direction(old: Shape, new: Shape) -> str:
    """For longitudes and latitudes, which alone are sure to have north at the top."""
    (x1, y1), (x2, y2) = old.bounds[:2], new.bounds[:2]
    east = ((x2 - x1 + 180) % 360 - 180) * math.cos(math.radians(y2))
    return _COMPASS[round(math.atan2(y2 - y1, east) / math.tau * len(_COMPASS)) % len(_COMPASS)]


def up_to(far: str) -> str:
    return far if far.startswith("under") else f"up to {far}"


def _three_digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
