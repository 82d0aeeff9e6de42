"""The pieces that the sentences about a table share: values, numbers, columns and rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

from binoc_vcs.rules.table import shown
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data.artifacts import NULL, Cell
from binoc_vcs.sdk.words import count, quote, series

Params = Mapping[str, Any]
Phrases = dict[str, tuple[str, Callable[[Params], str]]]
"""For each verb, its tags and the function that words its parameters."""
MAX_CHARS = 80
"""The most of a value that a sentence quotes."""
_MAX_COLUMNS = 4
"""Up to this many columns are all named in a sentence."""
_SOME_COLUMNS = 3
"""Among more, the room for names, of which the last is taken by "5 more"."""
_BOUND = Context(prec=2, rounding=ROUND_CEILING)
_TINY = 1e-4
"""A smaller number is written with an exponent."""


def value(cell: Cell) -> str:
    if cell is None or cell == NULL:
        return "missing" if cell is None else "null"
    return words.shown(shown.cell(cell) or "", MAX_CHARS)


def number(amount: float, *, rounded_up: bool = False) -> str:
    """With `rounded_up`, a bound: two digits, and never less than the amount."""
    exact = Decimal(str(amount))
    if rounded_up and 0 < amount < _TINY:
        return f"{_BOUND.create_decimal(exact).normalize():e}"
    return f"{(_BOUND.create_decimal(exact) if rounded_up else exact).normalize():,f}"


def columns(names: Sequence[str], noun: str = "column") -> str:
    if len(names) <= _MAX_COLUMNS:
        return series(map(quote, names))
    return f"{count(len(names), noun)} ({series(map(quote, names), _SOME_COLUMNS)})"


def some_columns(names: Sequence[str]) -> str:
    return series(names, max(_SOME_COLUMNS, len(names) * (len(names) <= _MAX_COLUMNS)))


def rows(names: Sequence[str]) -> str:
    """A name may have commas of its own, which must not read as the end of it."""
    distinct = list(dict.fromkeys(names))
    plain = len(distinct) <= 2 or not any("," in name for name in distinct)
    return series(distinct, len(distinct)) if plain else " / ".join(distinct)


def where(p: Params) -> str:
    """The rows that an edit concerns: all of them in `at`, or else one in `such_as`."""
    if p.get("at"):
        return f": {rows(p['at'])}"
    return f", such as {p['such_as']}" if "such_as" in p else ""


def share(part: int, whole: int | None) -> str:
    """Some rows out of a table's, if it has the same rows in both versions."""
    if whole is None or whole == 1:
        return count(part, "row")
    if part == whole:
        return "both rows" if whole == 2 else f"all {whole:,} rows"
    return f"{part:,} of {whole:,} rows"
