"""Dates that were respelled between two sides, so that they can still identify rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import MAXYEAR, MINYEAR, UTC
from itertools import product

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.read import values


@frozen
class DateReading:
    """Gives one word for a moment, in any spelling or time zone. Other text stays as it is."""

    order: str
    """The order of day and month: "dmy" or "mdy"."""
    short_year: bool = True

    def __call__(self, text: str) -> str:
        if not (moment := values.moment(text, self.order)):
            return text
        if (
            moment[-1]
            and (zoned := values.timestamp(text, self.order))
            and MINYEAR < zoned.year < MAXYEAR
        ):
            moment = (*zoned.astimezone(UTC).timetuple()[:6], moment[6], "+0000")
        year = str(moment[0])[-2:] if self.short_year else moment[0]
        return "x".join(map(str, (year, *moment[1:])))


def readings(old: Sequence[Cell], new: Sequence[Cell]) -> tuple[DateReading, ...]:
    """For the first cells of a field on each side: how to read both, if they spell dates unlike."""
    moments = [values.any_moment(next(filter(None, cells), "")) for cells in (old, new)]
    if not all(moments) or old == new:
        return ()
    short_year = any(len(str(moment[0])) == 2 for moment in moments if moment)
    orders = _orders(values.filled(old), values.filled(new))
    return tuple(DateReading(order, short_year) for order in orders)


def _orders(old: list[str], new: list[str]) -> tuple[str, ...]:
    """How each side orders day and month; nothing if the two are spelled alike already."""

    def overlap(orders: tuple[str, str]) -> int:
        ours = set(map(DateReading(orders[0]), old))
        return len(ours.intersection(map(DateReading(orders[1]), new)))

    same_shape, common = _shape(old[0]) == _shape(new[0]), len(set(old) & set(new))
    if same_shape and 2 * common >= min(len(set(old)), len(set(new))):
        return ()
    best = max(product(values.date_orders(old), values.date_orders(new)), key=overlap)
    return best if not same_shape or overlap(best) > 2 * common else ()


def _shape(text: str) -> str:
    return re.sub(r"\d\d?|[a-z]+", "x", re.sub(r"\d{4}", "Y", text.lower()))
