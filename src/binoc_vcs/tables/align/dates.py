"""Dates that were respelled between two sides, so that they can still identify rows."""

from __future__ import annotations

import re
from functools import partial
from itertools import product

from binoc_vcs.tables.read import values
from binoc_vcs.tables.read.cells import Cells, Respelling

_GLANCE = 100


def respellings(old: Cells, new: Cells) -> tuple[dict[int, Respelling], dict[int, Respelling]]:
    """Per side, by column, how to spell dates alike. Takes the first rows of each side."""
    found: tuple[dict[int, Respelling], dict[int, Respelling]] = {}, {}
    tops = old.first(_GLANCE), new.first(_GLANCE)
    for column in range(old.width):
        moments = [values.any_moment(next(filter(None, top.column(column)), "")) for top in tops]
        if all(moments):
            texts = [values.filled(top.column(column)) for top in tops]
            short_year = any(len(str(moment[0])) == 2 for moment in moments if moment)
            for side, order in enumerate(_orders(*texts)):
                found[side][column] = Respelling(".", partial(spelled, order, short_year))
    return found


def _orders(old: list[str], new: list[str]) -> tuple[str, ...]:
    """How each side orders day and month; nothing if the two are spelled alike already."""

    def overlap(orders: tuple[str, str]) -> int:
        ours = {spelled(orders[0], True, text) for text in old}
        return len(ours.intersection(spelled(orders[1], True, text) for text in new))

    same_shape, common = _shape(old[0]) == _shape(new[0]), len(set(old) & set(new))
    if same_shape and 2 * common >= len(set(old)):
        return ()
    best = max(product(values.date_orders(old), values.date_orders(new)), key=overlap)
    return best if not same_shape or overlap(best) > 2 * common else ()


def spelled(order: str, short_year: bool, text: str) -> str:
    """One word for all spellings of a moment. Other text stays as it is."""
    if not (moment := values.moment(text, order)):
        return text
    year = str(moment[0])[-2:] if short_year else moment[0]
    return "x".join(map(str, (year, *moment[1:])))


def _shape(text: str) -> str:
    return re.sub(r"\d\d?|[a-z]+", "x", re.sub(r"\d{4}", "Y", text.lower()))
