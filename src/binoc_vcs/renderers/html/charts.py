"""The figures behind the charts of one table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.renderers.html import counts

_FEW_ROWS = 5
"""A chart of fewer modified rows says no more than the rows do."""

_Profile = Mapping[str, Any]
"""One version of a column in `details.profile`."""
_Class = tuple[str, int, int]
"""A category or a bin, with its rows before and after."""


class ByColumn(NamedTuple):
    table: str
    matched: int
    """How many rows are in both versions."""
    cells: list[tuple[str, int]]


class Bar(NamedTuple):
    label: str
    before: float
    after: float


class Distribution(NamedTuple):
    column: str
    shares: list[Bar]
    """Of all the rows, for each category or bin."""
    axis: tuple[str, str] | None
    """For bins of numbers, where they start and end."""
    medians: tuple[str, str] | None

    @property
    def most(self) -> float:
        return max(max(share.before, share.after) for share in self.shares) or 1


def by_column(node: DiffNode) -> Iterator[ByColumn]:
    """Most changed first."""
    for name, table in counts.tables(node).items():
        if table["rows_modified"] >= _FEW_ROWS:
            cells = sorted(table["cells_by_column"].items(), key=lambda column: -column[1])
            if cells and "binoc.reshaped" not in node.tags:  # its totals are of another shape
                yield ByColumn(name, table["rows_before"] - table["rows_removed"], cells)


def distributions(node: DiffNode) -> Iterator[Distribution]:
    for column, profile in node.details.get("profile", {}).items():
        old, new, bins = profile["before"], profile["after"], profile.get("bins", ())
        binned = len(bins) > 2 and all({"counts", "median"} <= own.keys() for own in (old, new))
        shares = [
            Bar(label, before / (old["rows"] or 1), after / (new["rows"] or 1))
            for label, before, after in (_bins(bins, old, new) if binned else _categories(old, new))
        ]
        if binned and shares:
            medians = _number(old["median"]), _number(new["median"])
            yield Distribution(column, shares, (_number(bins[0]), _number(bins[-1])), medians)
        elif len(shares) > 1:
            yield Distribution(column, shares, None, None)


def percent(share: float) -> str:
    """Rounding never says none or all of what is neither."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.001 else ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def _bins(bins: Sequence[float], old: _Profile, new: _Profile) -> Iterable[_Class]:
    """The outermost bins take all that lies beyond them."""
    edges = list(map(_number, bins[1:-1]))
    inner = (f"{low} to {high}" for low, high in pairwise(edges))
    labels = f"up to {edges[0]}", *inner, f"over {edges[-1]}"
    return zip(labels, old["counts"], new["counts"], strict=False)


def _categories(old: _Profile, new: _Profile) -> Iterator[_Class]:
    before, after = old.get("values", {}), new.get("values", {})
    yield from ((f"'{value}'", rows, after.get(value, 0)) for value, rows in before.items())
    rest = [own["rows"] - own["blanks"] - sum(own.get("values", {}).values()) for own in (old, new)]
    if any(rest):
        yield "other values" if before else "filled", rest[0], rest[1]
    if old["blanks"] or new["blanks"]:
        yield "blank", old["blanks"], new["blanks"]


def _number(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"
