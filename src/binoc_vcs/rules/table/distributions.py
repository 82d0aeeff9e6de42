"""The words and the details for the columns whose profile moved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from binoc_vcs.sdk import Edit, words
from binoc_vcs.tables.analyse.drift import Drift, Shift
from binoc_vcs.tables.analyse.histogram import DIGITS
from binoc_vcs.tables.analyse.profiles import ColumnProfiles, Profile

_TAGS = words.tags("distribution-shift")
_MAX_COLUMNS = 6
"""So many columns get a sentence each. The headline counts them all."""
_MAX_SHARES = 3
_CHART_VALUES, _CHART_BINS = 12, 20
_CHART_TAIL = 0.01
"""This share of the numbers at either end falls in the outermost bins, however far out they lie."""
_SECRET = {
    "share": "the shares of its values changed",
    "new": "it has new values",
    "vanished": "some values vanished",
    "median": "the median moved",
    "minimum": "the minimum moved",
    "maximum": "the maximum moved",
}


def edits(drift: Drift, *, shown: bool) -> Iterator[Edit]:
    if not drift:
        return
    names = [column.name for column, _ in drift]
    said = f"distribution shifted in {words.series(map(words.quote, names), 5)}"
    yield Edit("tabular.distribution_shift", said, {"columns": names}, _TAGS)
    alike: dict[object, list[tuple[ColumnProfiles, list[Shift]]]] = {}
    for column, shifts in drift:  # blank rows that come or go move many columns at once
        blanks = [(round(s.before, 2), round(s.after, 2)) for s in shifts if s.what == "blanks"]
        only = len(shifts) == 1 and blanks
        alike.setdefault(blanks[0] if only else column.name, []).append((column, shifts))
    for group in list(alike.values())[:_MAX_COLUMNS]:
        (column, shifts), names = group[0], [column.name for column, _ in group]
        whole = column.new.numbers is not None and column.arrivals.total == column.new.numbers.total
        clauses = dict.fromkeys(_clauses(shifts, shown=shown, whole=whole))
        params = {"columns": names, "moved": _kinds(shifts)}
        said = f"{words.series(map(words.quote, names), 4)}: {'; '.join(clauses)}"
        yield Edit("tabular.column_shifted", said, params, headline=False)


def details(drift: Drift, *, shown: bool) -> dict[str, Any]:
    """By column: what moved, and enough of both versions to draw them side by side."""
    found = {}
    for column, shifts in drift:
        old, new = ({"rows": p.rows, "blanks": p.blanks} for p in (column.old, column.new))
        entry: dict[str, Any] = {"moved": _kinds(shifts), "before": old, "after": new}
        if shown and any(shift.value is not None for shift in shifts):
            values = _chart_values(column, shifts)
            for version, own in (("before", column.old), ("after", column.new)):
                entry[version] |= {"values": {v: Counter(own.categories)[v] for v in values}}
        elif shown and set(entry["moved"]) != {"blanks"}:
            entry["bins"] = edges = _chart_edges(column)
            entry["before"] |= _numbers(column.old, edges)
            entry["after"] |= _numbers(column.new, edges)
        if shifts[0].what == "scale":
            entry["factor"] = shifts[0].factor
        found[column.name] = entry
    return found


def _kinds(shifts: Sequence[Shift]) -> list[str]:
    return list(dict.fromkeys(shift.what for shift in shifts))


def _clauses(shifts: Sequence[Shift], *, shown: bool, whole: bool) -> Iterator[str]:
    """With `whole`, all the rows are new."""
    for what in _kinds(shifts):
        first, *others = alike = [shift for shift in shifts if shift.what == what]
        if what == "scale":
            yield _scale(first, shown=shown, whole=whole)
        elif what == "blanks":
            yield f"blanks went from {_percentages(first)}"
        elif not shown:
            yield _SECRET[what]
        elif what == "share":
            told = [f"{_value(s)} went from {_percentages(s)}" for s in alike[:_MAX_SHARES]]
            rest = len(alike) - len(told)
            yield "; ".join([*told, *[f"{words.count(rest, 'other share')} moved"] * bool(rest)])
        elif what in ("new", "vanished"):
            share = _percent(sum(shift.after + shift.before for shift in alike))
            noun = f"{what} value" + "s" * bool(others)
            were = "" if what == "new" else "formerly "
            yield f"{noun} {words.series(map(_value, alike), 5)} ({were}{share} of rows)"
        elif what == "median":
            yield f"the median went from {_median(first.before)} to {_median(first.after)}"
        else:
            yield _end(first)


def _scale(shift: Shift, *, shown: bool, whole: bool) -> str:
    size = max(shift.factor, 1 / shift.factor)
    times = f"{_number(size, DIGITS)} times {'as large' if shift.factor > 1 else 'smaller'}"
    said = f"values {'' if whole else 'in the new rows '}are about {times}"
    said += ", as if in another unit" if shift.unit else ""
    medians = f" (median {_number(shift.before, DIGITS - 1)} → {_number(shift.after, DIGITS - 1)})"
    return said + medians * shown


def _end(shift: Shift) -> str:
    before = _number(shift.before)
    said = f"the {shift.what} went from {before} to {_number(shift.after)}"
    way = "below" if shift.what == "minimum" else "above"
    return f"{said} ({words.count(shift.beyond, 'value')} {way} {before})" if shift.beyond else said


def _value(shift: Shift) -> str:
    return words.quote(shift.value or "", 40)


def _percentages(shift: Shift) -> str:
    return f"{_percent(shift.before)} to {_percent(shift.after)}"


def _percent(share: float) -> str:
    """Whole, except near the ends, where rounding would say none or all."""
    edge = 100 * min(share, 1 - share)
    places = 0 if edge >= 1 or edge <= 0 else -int(np.floor(np.log10(edge)))
    return f"{100 * share:.{places}f}%"


def _median(number: float) -> str:
    """It is known to a few digits, which for a small whole number are all."""
    exact = number.is_integer() and abs(number) < 10 ** (DIGITS - 1)
    return _number(number) if exact else f"about {_number(number, DIGITS - 1)}"


def _number(number: float, digits: int = 12) -> str:
    text = f"{number:.{digits}g}"
    return f"{Decimal(text):,f}" if not number or 1e-6 <= abs(number) < 1e15 else text


def _chart_values(column: ColumnProfiles, shifts: Sequence[Shift]) -> list[str]:
    """The values that moved, and then the commonest. The rest are the rows that these leave."""
    assert column.old.categories and column.new.categories
    both = column.old.categories + column.new.categories
    moved = [shift.value for shift in shifts if shift.value is not None]
    commonest = sorted(both, key=lambda value: (-both[value], value))
    return list(dict.fromkeys([*moved, *commonest]))[:_CHART_VALUES]


def _chart_edges(column: ColumnProfiles) -> list[float]:
    both = [own.numbers for own in (column.old, column.new) if own.numbers]
    low = min(numbers.quantile(_CHART_TAIL) for numbers in both)
    high = max(numbers.quantile(1 - _CHART_TAIL) for numbers in both)
    steps = np.linspace(0, 1, _CHART_BINS + 1).tolist()
    return [float(f"{low * (1 - step) + high * step:.{DIGITS + 2}g}") for step in steps]


def _numbers(own: Profile, edges: Sequence[float]) -> dict[str, Any]:
    assert own.numbers
    numbers = own.numbers
    counts = np.diff(numbers.up_to(np.array(edges[1:-1])), prepend=0, append=numbers.total)
    return {
        "minimum": numbers.minimum,
        "median": numbers.quantile(0.5),
        "maximum": numbers.maximum,
        "counts": counts.tolist(),
    }
