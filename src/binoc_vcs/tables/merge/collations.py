"""The orders in which people and programs sort a column."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any

from binoc_vcs.tables.read import values

Collation = Callable[[str], Any]
"""Gives what a text is sorted by, or None if it cannot be sorted this way."""
_DIGITS = re.compile(r"(\d{1,100})")


def _date(order: str, text: str) -> Any:
    return values.moment(text, order)


def _without_accents(text: str) -> str:
    """As a spreadsheet sorts."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c))


def _letters_only(text: str) -> str:
    """As `sort` does in most locales."""
    return "".join(filter(str.isalnum, _without_accents(text)))


def _natural(text: str) -> tuple[str | int, ...]:
    """A2 comes before A10."""
    parts = _DIGITS.split(text.casefold())
    return tuple(int(part) if n % 2 else part for n, part in enumerate(parts))


COLLATIONS: tuple[Collation, ...] = (
    values.number,
    partial(values.number, mark=","),
    partial(_date, "dmy"),
    partial(_date, "mdy"),
    str,
    str.casefold,
    _without_accents,
    _letters_only,
    _natural,
)
"""The first that fits is taken, so the more particular ones come first."""
