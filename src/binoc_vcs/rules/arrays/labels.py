"""Name the places in an array: by coordinate where it has one, and else by index from 0."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.arrays import values
from binoc_vcs.rules.arrays.blocks import Places
from binoc_vcs.rules.arrays.lists import MAX_NAMES
from binoc_vcs.rules.arrays.model import ArrayFile, Variable
from binoc_vcs.sdk import words

_SINCE = re.compile(
    r"(day|hour|minute|second)s? since (\d+)-(\d+)-(\d+)(?:[ T](\d+):(\d+)(?::(\d+)(?:\.0*)?)?)?"
    r" ?(?:Z|UTC|\+00:?00)?"
)
_GREGORIAN = datetime(1582, 10, 15)
"""Before this day, the standard calendar of the CF conventions is the Julian one."""


@frozen
class Labels:
    file: ArrayFile
    shown: bool
    """Whether coordinates may be quoted, as they are values."""

    def value(self, name: str, variable: Variable, index: Sequence[int]) -> str:
        """As in "x[3, 0]" or "sst[time 2024-01-01, lat 52.5]"."""
        named = variable.dimensions if variable.dimensions != (name,) else ()
        parts = (
            self.slices(variable, a, range(n, n + 1)) if a < len(named) else str(n)
            for a, n in enumerate(index)
        )
        return f"{name}[{', '.join(parts)}]" if index else name

    def region(self, variable: Variable, extent: Mapping[int, tuple[float, float]]) -> str:
        """The axes along which only a part is meant, as in "rows 3 to 9 and column 0"."""
        spans = {axis: range(int(first), int(last) + 1) for axis, (first, last) in extent.items()}
        return words.series(
            self.slices(variable, axis, span)
            for axis, span in spans.items()
            if len(span) < variable.shape[axis]
        )

    def slices(self, variable: Variable, axis: int, places: Places) -> str:
        """Some ascending places along an axis, as in "rows 2, 5 and 9" or "lat 10 to 30"."""
        path = variable.dimensions[axis] if variable.dimensions else ""
        name, labels = path.rpartition("/")[2], self.file.coordinate(path)
        if labels and self.shown and labels.shape == (variable.shape[axis],):
            return f"{name} {_listed(places, partial(_label, labels))}"
        noun, several = slice_noun(variable, axis), len(places) > 1
        if name or noun == "value":
            return f"{name} {'indexes' if several else 'index'} {_listed(places, str)}".lstrip()
        where = f" of axis {axis}" if axis and noun == "slice" else ""
        return f"{noun}{'s' * several} {_listed(places, str)}{where}"


def _listed(places: Places, spell: Callable[[int], str]) -> str:
    first, last = int(places[0]), int(places[-1])
    if len(places) == last - first + 1 > 1:
        return f"{spell(first)} to {spell(last)}"
    named = [spell(int(place)) for place in places[:MAX_NAMES]]
    more = len(places) - len(named)
    return words.series([*named, *([f"{more:,} more"] if more else [])])


def slice_noun(variable: Variable, axis: int) -> str:
    if len(variable.shape) == 1:
        return "row" if variable.dtype.names else "value"
    return ("row", "column")[axis] if len(variable.shape) == 2 else "slice"


def _label(labels: Variable, index: int) -> str:
    found = values.decoded(labels.read((slice(index, index + 1),)), labels)
    units, calendar = (
        str(values.attribute(labels.attributes.get(name, ""))) for name in ("units", "calendar")
    )
    if since := _SINCE.fullmatch(units.strip()):
        try:
            year, month, day, hour, minute, second = map(int, since.groups("0")[1:])
            start = datetime(year, month, day, hour, minute, second)
            moment = start + timedelta(**{f"{since[1]}s": float(found.data[0])})
        except (ValueError, OverflowError):
            return found.text(0)
        usual = (
            calendar.lower() in ("", "standard", "gregorian") and min(start, moment) >= _GREGORIAN
        )
        if usual or calendar == "proleptic_gregorian":
            return moment.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
    return found.text(0)
