"""What happened to one cell."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.artifacts import NULL, Cell
from binoc_vcs.tables.read import values
from binoc_vcs.tables.read.cells import Mask


class ChangeKind(NamedTuple):
    name: str
    detail: str = ""

    @property
    def quotes_data(self) -> bool:
        """Whether the detail is a text that the cells gained, lost or became."""
        return self.name.endswith(("prefix", "suffix", "overwritten"))


OTHER, REVISED, ROUNDED = ChangeKind("other"), ChangeKind("revised"), ChangeKind("rounded")
REFINED = ChangeKind("refined")
"""The reverse of a rounding."""
FILLED, CLEARED = ChangeKind("filled"), ChangeKind("cleared")
NUMBER, DATE, CASE = ChangeKind("number-format"), ChangeKind("date-format"), ChangeKind("case")
ZEROS, DAMAGED = ChangeKind("leading-zeros"), ChangeKind("damaged")
DIGITS_LOST, NOISE = ChangeKind("digits-lost"), ChangeKind("noise")
CENTURY_LOST = ChangeKind("date-format", "century")
REGROUPED = ChangeKind("number-format", "commas")
"""91267 to 91,267. In a lone cell that may as well be a list of two codes."""
SPELLINGS = ("number-format", "date-format", "whitespace", "case", "accents")
"""The kinds that leave a value's meaning as it was."""
_SAME_VALUE = (*SPELLINGS, ROUNDED.name, REFINED.name, ZEROS.name)
_MAX_AFFIX = 40
_PHONE_DIGITS = 9
_MAX_DIGITS = 15
"""A longer string of digits is a code, not a quantity."""
_may_count = re.compile(r"[-+−.,]*[0-9]|[A-Za-z]{3,9}[-/. ]+[0-9]{1,2}[-/., ]").match
"""Whether a cell starts as a number or a date does."""
_year = re.compile(r"[0-9]{4}").search
_damage = re.compile(values.DAMAGE).findall


@dataclass(frozen=True)
class Spelling:
    """How a column writes numbers and dates, on the old and the new side."""

    marks: tuple[str, str] = (".", ".")
    orders: tuple[str, str] = ("dmy", "dmy")
    assumed_order: str | None = None
    """The order of day and month, if nothing but the change itself shows it."""
    codes: bool = False
    """The digits are no quantities: 3.10 is another section than 3.1."""

    def fitted(
        self, columns: Sequence[Sequence[Cell]], changed: Sequence[tuple[Cell, Cell]]
    ) -> Spelling:
        """What a column's cells show. Where they leave the decimal mark open, ours stands."""
        old, new = (values.filled([*columns[n], *(pair[n] for pair in changed)]) for n in (0, 1))
        pairs = [(a, b) for a, b in changed if a and b]
        marks = values.decimal_mark(old, self.marks[0]), values.decimal_mark(new, self.marks[1])
        if not any(values.any_moment(a) for a, _ in pairs[:10]):
            return replace(self, marks=marks)
        # Where a column leaves day and month open, they are read alike on both sides.
        orders = list(product(values.date_orders(old), values.date_orders(new)))
        alike = [o for o in orders if o[0] == o[1]] if len(orders) == 4 else orders
        fits = {o: sum(values.same_moment(*pair, o) for pair in pairs) for o in alike}
        best = max(fits, key=fits.__getitem__)
        guessed = len(orders) == 4 and len(set(fits.values())) > 1
        return replace(self, marks=marks, orders=best, assumed_order=best[0] if guessed else None)

    def numbers(self, old: str, new: str) -> tuple[Decimal, Decimal] | None:
        a = None if self.codes else values.number(old, self.marks[0])
        b = None if a is None else values.number(new, self.marks[1])
        return None if a is None or b is None else (a, b)

    def judge(self, old: Cell, new: Cell) -> ChangeKind:
        """The first description that fits two different cells."""
        a = old.strip() if old and old != NULL else ""
        b = new.strip() if new and new != NULL else ""
        if not (a and b and old and new):
            if a or b:
                return CLEARED if a else FILLED
            return OTHER if {old, new} & {None, NULL} else ChangeKind("whitespace")
        if a == b:
            return ChangeKind("whitespace", _outer_change(old, new))
        if not (a.isascii() and b.isascii()):
            if _damaged(a, b):
                return DAMAGED
            if normalize("NFC", a) == normalize("NFC", b):
                return ChangeKind("accents")
        if _may_count(a) and (kind := self._judge_digits(a, b)):
            return kind
        if a.casefold() == b.casefold():
            return CASE
        if len(a) != len(b) and (kind := _affix(old, new)):
            return kind
        return ChangeKind("whitespace") if a[0] == b[0] and a.split() == b.split() else OTHER

    def _judge_digits(self, old: str, new: str) -> ChangeKind | None:
        if old[0] == "0" and old[1:].isdigit():
            bare = new.removesuffix(".0")
            return ZEROS if len(bare) < len(old) and bare.zfill(len(old)) == old else None
        if old[0] == "+" and old[1:].isdigit() and len(old) > _PHONE_DIGITS:
            return None
        numbers = self.numbers(old, new)
        if numbers is None:
            return self._judge_other_digits(old, new)
        a, b = numbers
        if a != b and old.isdigit() and "e" in new.lower() and abs(a - b) * 100 < a:
            return DIGITS_LOST
        if max(a.adjusted(), b.adjusted()) >= _MAX_DIGITS:
            return NUMBER if a == b and "e" not in (old + new).lower() else OTHER
        if a == b:
            return REGROUPED if old.replace(",", "") == new.replace(",", "") else NUMBER
        if rounded_to(a, b) is not None:
            return ROUNDED
        if abs(a - b).scaleb(_MAX_DIGITS - 1) < abs(a):
            return NOISE
        return REVISED if rounded_to(b, a) is None else REFINED

    def _judge_other_digits(self, old: str, new: str) -> ChangeKind | None:
        if values.same_moment(old, new, self.orders):
            return CENTURY_LOST if _year(old) and not _year(new) else DATE
        if len(new) <= _MAX_AFFIX and old not in new and self.numbers(old, old):
            return None if values.number(new) is not None else ChangeKind("overwritten", new)
        return None


def count_same(old: Sequence[Cell], new: Sequence[Cell]) -> int:
    """How many cells have the same value, though rounded or spelled otherwise."""
    pairs = [(a, b) for a, b in zip(old, new, strict=True) if not values.is_blank(a)]
    spelling = Spelling().fitted(((), ()), pairs[:20])

    def same(some: Sequence[tuple[Cell, Cell]]) -> int:
        return sum(a == b or spelling.judge(a, b).name in _SAME_VALUE for a, b in some)

    # Any fraction rounds to 0 or 1, so a column with so few values proves nothing.
    fewer, more = sorted([len({a for a, _ in pairs}), len({b for _, b in pairs})])
    varied = fewer > 2 or fewer == more
    return same(pairs) if varied and same(pairs[:10]) else 0


def rounded_to(old: Decimal, new: Decimal) -> int | None:
    """The decimal places to which `old` was rounded to give `new`, if it was."""
    written = max(0, -int(new.as_tuple().exponent))
    possible = range(written, decimal_places(new) - 1, -1)
    return next((n for n in possible if abs(old - new).scaleb(n) * 2 <= 1), None)


def decimal_places(number: Decimal) -> int:
    """Without the zeros that pad it."""
    return len(f"{number:f}".partition(".")[2].rstrip("0"))


def plainly_revised(old: NDArray[np.float64], new: NDArray[np.float64]) -> Mask:
    """A shortcut past `judge` for numbers too far apart to be a respelling or a rounding."""
    with np.errstate(all="ignore"):
        distance = np.abs(old - new)
        places = np.floor(-np.log10(1.99 * distance))
        scaled = np.stack([old, new]) * 10.0**places
        rounder = (places >= 0) & (np.abs(scaled - np.round(scaled)) < 1e-4).any(axis=0)
        clear: Mask = (distance > 1e-9 * np.maximum(np.abs(old), np.abs(new))) & ~rounder
    return clear


def _damaged(old: str, new: str) -> bool:
    return len(_damage(new)) > len(_damage(old)) or old.encode("ascii", "replace").decode() == new


def _outer_change(old: str, new: str) -> str:
    """A verb, a place and the spaces, such as "gained trailing \\r"; or "" for a mixture."""
    for verb, short, long in (("gained", old, new), ("lost", new, old)):
        if long.startswith(short):
            return f"{verb} trailing {long[len(short) :]}"
        if long.endswith(short):
            return f"{verb} leading {long[: -len(short)]}"
    return ""


def _affix(old: str, new: str) -> ChangeKind | None:
    verb, short, long = ("gained", old, new) if len(old) < len(new) else ("lost", new, old)
    if len(long) - len(short) <= _MAX_AFFIX:
        if long.startswith(short):
            return ChangeKind(f"{verb}-suffix", long[len(short) :])
        if long.endswith(short):
            return ChangeKind(f"{verb}-prefix", long[: -len(short)])
    return None
