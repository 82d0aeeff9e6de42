"""Judge what happened to one cell: whether it was respelled, rounded, revised or replaced."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import product
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import NULL, Cell, byte_count, bytes_cell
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
ZONE = ChangeKind("time-zone")
"""The same instant, at another offset from UTC."""
SHIFTED = "shifted"
"""The name of the kinds for a time that moved by hours. The detail is the signed minutes."""
LISTED, UNLISTED = ChangeKind("listed"), ChangeKind("unlisted")
"""A value became the list of itself, or of its parts; and the reverse."""
QUOTED, UNQUOTED = ChangeKind("quoted"), ChangeKind("unquoted")
ENCODED, DECODED = ChangeKind("encoded"), ChangeKind("decoded")
"""A text became the bytes that spell it in UTF-8; and the reverse."""
SPELLINGS = ("number-format", "date-format", "time-zone", "whitespace", "case", "accents")
"""The kinds that leave a value's meaning as it was."""
_SAME_VALUE = (*SPELLINGS, ROUNDED.name, REFINED.name, ZEROS.name)
_MAX_AFFIX = 40
"""A longer text that a cell gained, lost or became is an edit of its own, and no pattern."""
_PHONE_DIGITS = 9
"""After a plus sign, this many digits are a telephone number."""
_FIRST_DIGITS_KEPT = 100
"""Scientific notation keeps a code's first digits, so it is off by under one part in this many."""
_FIRST_PAIRS = 10
"""The first changes of a column, which show whether it is worth reading the others closely."""
_MAX_ZONE_MINUTES = 14 * 60
"""No time zone is further from UTC."""
_ZONE_STEP = 30
"""Nearly all time zones differ by multiples of this many minutes."""
_FAR_APART = 1e-9
"""Numbers that differ by more than this share are surely not equal as decimals."""
_NEARLY_WHOLE = 1e-4
"""A scaled float that is this near to a whole number may be one as a decimal."""
_may_count = re.compile(r"[-+−.,]*[0-9]|[A-Za-z]{3,9}[-/. ]+[0-9]{1,2}[-/., ]").match
"""Whether a cell starts as a number or a date does."""
_NESTED = '[{"'
"""How a list, an object and a quoted text begin."""
_year = re.compile(r"[0-9]{4}").search
_damage = re.compile(values.DAMAGE).findall


@frozen
class Spelling:
    """How a column writes numbers and dates, on the old and the new side."""

    marks: tuple[str, str] = (".", ".")
    orders: tuple[str, str] = ("dmy", "dmy")
    assumed_order: str | None = None
    """The order of day and month, if nothing but the change itself shows it."""
    codes: bool = False
    """Whether the digits are not even numbers: 3.10 is another section than 3.1."""
    quantities: bool = True
    """Whether the numbers measure anything. An id may be respelled, but is never revised."""
    padded_to: frozenset[int] = frozenset()
    """The lengths of the new side's codes that have leading zeros. One that fits lost none."""

    def fitted(
        self, columns: Sequence[Sequence[Cell]], changed: Sequence[tuple[Cell, Cell]]
    ) -> Spelling:
        """The spelling that some cells and changes show. What they leave open stays as it is."""
        old, new = (values.filled([*columns[n], *(pair[n] for pair in changed)]) for n in (0, 1))
        pairs = [(a, b) for a, b in changed if a and b]
        marks = values.decimal_mark(old, self.marks[0]), values.decimal_mark(new, self.marks[1])
        padded = (len(cell) for cell in new if cell[0] == "0" and cell[1:].isdigit())
        known = replace(self, marks=marks, padded_to=self.padded_to.union(padded))
        if not any(values.any_moment(a) for a, _ in pairs[:_FIRST_PAIRS]):
            return known
        # Where a column leaves day and month open, they are read alike on both sides.
        orders = list(product(values.date_orders(old), values.date_orders(new)))
        undecided = len({o[0] for o in orders}) > 1 and len({o[1] for o in orders}) > 1
        alike = [o for o in orders if o[0] == o[1]] if undecided else orders
        fits = {o: sum(values.same_moment(*pair, o) for pair in pairs) for o in alike}
        best = max(fits, key=fits.__getitem__)
        guessed = undecided and len(set(fits.values())) > 1
        return replace(known, orders=best, assumed_order=best[0] if guessed else None)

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
        if (a[0] == "⟦" or b[0] == "⟦") and (kind := _judge_bytes(old, new)):
            return kind
        if (a[0] in _NESTED or b[0] in _NESTED) and (kind := _judge_nested(a, b)):
            return kind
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
            lost = len(bare) < len(old) and bare.zfill(len(old)) == old
            return ZEROS if lost and len(bare) not in self.padded_to else None
        if old[0] == "+" and old[1:].isdigit() and len(old) > _PHONE_DIGITS:
            return None
        numbers = self.numbers(old, new)
        if numbers is None:
            return self._judge_other_digits(old, new)
        a, b = numbers
        if a != b and old.isdigit() and "e" in new.lower() and abs(a - b) * _FIRST_DIGITS_KEPT < a:
            return DIGITS_LOST
        if max(a.adjusted(), b.adjusted()) >= values.MAX_DIGITS:
            return NUMBER if a == b and "e" not in (old + new).lower() else OTHER
        if a == b:
            return REGROUPED if old.replace(",", "") == new.replace(",", "") else NUMBER
        listed = self.marks == (".", ".") and (_lists_it(old, new) or _lists_it(new, old))
        if listed or not self.quantities:
            return None
        if rounded_to(a, b) is not None:
            return ROUNDED
        if abs(a - b).scaleb(values.MAX_DIGITS - 1) < abs(a):
            return NOISE
        return REVISED if rounded_to(b, a) is None else REFINED

    def _judge_other_digits(self, old: str, new: str) -> ChangeKind | None:
        if values.same_moment(old, new, self.orders):
            return CENTURY_LOST if _year(old) and not _year(new) else DATE
        if ":" in old and (kind := self._judge_times(old, new)):
            return kind
        if len(new) <= _MAX_AFFIX and old not in new and self.numbers(old, old):
            return None if values.number(new) is not None else ChangeKind("overwritten", new)
        return None

    def _judge_times(self, old: str, new: str) -> ChangeKind | None:
        a, b = values.timestamp(old, self.orders[0]), values.timestamp(new, self.orders[1])
        if not (a and b) or (a.tzinfo is None) != (b.tzinfo is None):
            return None
        if _fraction(old) != _fraction(new):  # a datetime drops nanoseconds
            return None
        minutes = (b - a).total_seconds() / 60
        if minutes % _ZONE_STEP or abs(minutes) > _MAX_ZONE_MINUTES:
            return None
        return ChangeKind(SHIFTED, f"{minutes:.0f}") if minutes else ZONE


def count_same(old: Sequence[Cell], new: Sequence[Cell]) -> int:
    """How many cells have the same value, though rounded or spelled otherwise."""
    pairs = [(a, b) for a, b in zip(old, new, strict=True) if not values.is_blank(a)]
    spelling = Spelling().fitted(((), ()), pairs[: 2 * _FIRST_PAIRS])

    def same(some: Sequence[tuple[Cell, Cell]]) -> int:
        return sum(a == b or spelling.judge(a, b).name in _SAME_VALUE for a, b in some)

    # Any fraction rounds to 0 or 1, so a column with so few values proves nothing.
    fewer, more = sorted([len({a for a, _ in pairs}), len({b for _, b in pairs})])
    varied = fewer > 2 or fewer == more
    return same(pairs) if varied and same(pairs[:_FIRST_PAIRS]) else 0


def rounded_to(old: Decimal, new: Decimal) -> int | None:
    """The decimal places to which `old` was rounded to give `new`, if it was."""
    written = max(0, -int(new.as_tuple().exponent))
    possible = range(written, decimal_places(new) - 1, -1)
    return next((n for n in possible if abs(old - new).scaleb(n) * 2 <= 1), None)


def decimal_places(number: Decimal) -> int:
    """The decimal places of a number, without the zeros that pad it."""
    return len(f"{number:f}".partition(".")[2].rstrip("0"))


def plainly_revised(old: NDArray[np.float64], new: NDArray[np.float64]) -> Mask:
    """A shortcut past `judge` for numbers too far apart to be a respelling or a rounding."""
    with np.errstate(all="ignore"):
        distance = np.abs(old - new)
        # A rounding moves a number by half a unit at most. 1.99 leaves room for float error.
        places = np.floor(-np.log10(1.99 * distance))
        scaled = np.stack([old, new]) * 10.0**places
        rounder = (places >= 0) & (np.abs(scaled - np.round(scaled)) < _NEARLY_WHOLE).any(axis=0)
        clear: Mask = (distance > _FAR_APART * np.maximum(np.abs(old), np.abs(new))) & ~rounder
    return clear


def _judge_bytes(old: str, new: str) -> ChangeKind | None:
    """For cells of which one may be bytes. These have no prefixes, case or spacing."""
    if byte_count(old) is None and byte_count(new) is None:
        return None
    a, b = (bytes_cell(text.encode("utf-8", "surrogatepass")) for text in (old, new))
    return ENCODED if a == new else DECODED if b == old else OTHER


def _judge_nested(old: str, new: str) -> ChangeKind | None:
    """For cells of which one may be JSON, which has no prefixes or case."""
    a, b = map(documents.value_of, (old, new))
    if a is old and b is new:
        return QUOTED if new == f'"{old}"' else UNQUOTED if old == f'"{new}"' else None
    if a == b:
        return ChangeKind("whitespace") if "".join(old.split()) == "".join(new.split()) else NUMBER
    return LISTED if _is_list_of(a, b) else UNLISTED if _is_list_of(b, a) else OTHER


def _is_list_of(value: object, items: object) -> bool:
    """Whether a list holds just a value, or just the parts of a text between its delimiters."""
    if not isinstance(items, list) or isinstance(value, list):
        return False
    if not isinstance(value, str):
        return items == [value]
    texts = list(map(str, items))
    return any(texts == [part.strip() for part in value.split(mark)] for mark in "\0,;|")


def _lists_it(code: str, codes: str) -> bool:
    """Whether digits that could be one large number are a list with this code: 110 and 110,840."""
    return "," in codes and "," not in code and code in codes.split(",")


def _fraction(time: str) -> object:
    return (values.any_moment(time) or ())[6:7]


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
