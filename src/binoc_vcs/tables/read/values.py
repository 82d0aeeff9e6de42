"""What a cell's text means: blank, a number, a date."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import lru_cache
from itertools import filterfalse, product
from zlib import crc32

from binoc_vcs.sdk.data.artifacts import NULL, Cell

LOOSE_BLANKS = frozenset(["", NULL, "na", "n/a", "nan", "null"])
LOOSE_NUMBER = r"^(-?)0*([0-9]+?)(?:\.0*|(\.[0-9]*[1-9])0*)?$"
"""Its groups are a number without the zeros that pad it."""
PLAIN_NUMBER = r"^-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?$"
_CONTINUATION = "[\u0080-¿€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
DAMAGE = (
    f"\ufffd|[ÂÃ]{_CONTINUATION}|â€|ï»¿|"
    f"(?:[ÄÅÎÏÐÑØÙ]{_CONTINUATION}){{2}}|[ä-é]{_CONTINUATION}{{2}}[ä-é]"
)
"""The replacement character, or UTF-8 that was read as Windows-1252."""

_loose_number = re.compile(LOOSE_NUMBER).match
_NUMBERS = {
    mark: re.compile(
        rf"([-+−]?)(\d{{1,3}}(?:[{group} '\u00a0\u202f]\d{{3}})+|\d*)"
        rf"(?:[{mark}](\d*))?([eE][-+]?\d{{1,3}})?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_MONTHS = "january february march april may june july august september october november december"
MONTHS = _MONTHS.split()
_DATE = re.compile(
    r"(?:(\d{4})(\d\d)(\d\d)|(\d{1,4}|[a-z]{3,9})[-/. ]+(\d{1,2}|[a-z]{3,9})[-/., ]+(\d{1,4}))"
    r"(?:[t ]+(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)? ?([ap]m)? ?(z|utc|[-+]\d\d(?::?\d\d)?)?)?",
    re.ASCII,
)
_may_be_date = re.compile(r"\s*(?:\d{8}|\w+[-/. ]+\w+[-/., ]+\d)").match
"""Passes whatever `_DATE` does, and turns most other texts away at a fraction of the cost."""
_QUANTITY = re.compile(r"[-+−(<>~$€£ ]*[.,]?\d[\d.,' \u00a0]*(?:[eE][-+]?\d+)?[ %$€£)]*")
_may_have_decimal_comma = re.compile(r",|\..*\.").search
"""Finds a comma, or a line with two points, which could only part thousands."""
MAX_DIGITS = 15
"""A longer string of digits is a code, not a quantity."""
_MAX_CODE_DIGITS = 100
"""A longer string of digits is not even read as a whole number, which would be slow."""
_NO_VALUE = LOOSE_BLANKS | {"none", "-", "--", ".", "..", "?", "#n/a"}
_has_no_value = frozenset(
    "".join(letters) for word in _NO_VALUE for letters in product(*({c, c.upper()} for c in word))
).__contains__
"""Knows each of those words in every mix of cases, so that no cell has to be lowered."""


def is_blank(cell: Cell) -> bool:
    return not cell or cell.isspace() or cell == NULL


def loose_hashes(cells: Iterable[Cell]) -> list[int]:
    """Of cells without case, outer spaces, padding zeros or decimal commas. For finding rows only.

    A blank gives 0. Samples are drawn by these, so unlike `hash` they are the same in every run.
    """
    return [
        crc32(
            (_unpadded(t) if t[0] in "-0" or t[-1] in "0." else t).encode("utf-8", "surrogatepass")
        )
        if cell and (t := cell.strip().lower().replace(",", ".")) not in LOOSE_BLANKS
        else 0
        for cell in cells
    ]


def _unpadded(text: str) -> str:
    found = _loose_number(text)
    return "".join(found.groups("")) if found else text


def filled(cells: Iterable[Cell]) -> list[str]:
    """The cells that hold a value."""
    return list(filterfalse(_has_no_value, map(str.strip, filter(None, cells))))


def looks_numeric(text: str) -> bool:
    """Digits, perhaps with a sign, separators, a currency or a percent sign."""
    return _QUANTITY.fullmatch(text) is not None


def is_whole_number(text: str) -> bool:
    """Whether a text is only digits, perhaps with the `.0` that a float gave them."""
    digits = text.removesuffix(".0")
    return digits.isascii() and digits.isdigit() and len(digits) <= _MAX_CODE_DIGITS


def is_long_code(text: str) -> bool:
    """Whether a text has more digits than any quantity, and nothing else."""
    return len(text) > MAX_DIGITS and text.isdigit()


def number(text: str, mark: str = ".") -> Decimal | None:
    """The exact value, given the decimal mark. A code with leading zeros is not a number."""
    found = _NUMBERS[mark].fullmatch(text.strip())
    if not found:
        return None
    sign, whole, fraction, exponent = found.groups("")
    digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    if not (digits or fraction) or (len(digits) > 1 and digits[0] == "0"):
        return None
    return Decimal(f"{sign.replace('−', '-')}{digits or 0}.{fraction}{exponent}")


def decimal_mark(cells: Iterable[str], usual: str = ".") -> str:
    """The mark with which more cells make sense. 1,500 makes sense with either."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if usual == "." and not _may_have_decimal_comma("\n".join(marked)):
        return usual
    votes = sum((number(c, ",") is not None) - (number(c, ".") is not None) for c in marked)
    return usual if not votes else "," if votes > 0 else "."


@lru_cache(maxsize=1 << 14)
def moment(text: str, order: str = "dmy") -> tuple[int | str, ...] | None:
    """Year, month, day and time of day. `order` settles 01/02/2024: "dmy" or "mdy"."""
    found = _DATE.fullmatch(text.strip().lower())
    if not found:
        return None
    first, second, third = found.groups()[:3] if found[1] else found.groups()[3:6]
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first.isalpha() or (order == "mdy" and second.isdigit()):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    named = [n for n, name in enumerate(MONTHS, 1) if name.startswith(month)]
    try:
        valid = date(int(year) or 2000, named[0] if named else int(month), int(day))
    except ValueError:
        return None
    hour, minute, seconds, fraction, half, zone = found.groups("")[6:]
    hours = int(hour or 0) % 12 + 12 * (half == "pm") if half else int(hour or 0)
    zone = "+0000" if zone in ("z", "utc") else zone and zone.replace(":", "").ljust(5, "0")
    time = (hours, int(minute or 0), int(seconds or 0), fraction.rstrip("0"), zone)
    return (year, valid.month, valid.day, *time) if len(year) in (2, 4) else None


def any_moment(text: str) -> tuple[int | str, ...] | None:
    return (moment(text) or moment(text, "mdy")) if _may_be_date(text) else None


def same_moment(old: str, new: str, orders: tuple[str, str]) -> bool:
    """Whether two spellings name one moment. A two-digit year fits any century."""
    a = moment(old, orders[0])
    b = a and moment(new, orders[1])
    if not (a and b and a[1:] == b[1:]):
        return False
    return str(a[0]).endswith(str(b[0])) or str(b[0]).endswith(str(a[0]))


def timestamp(text: str, order: str = "dmy") -> datetime | None:
    """A date with its century and a time of day, to the microsecond, in its zone if it has one."""
    found = moment(text, order) if ":" in text else None
    if not found or len(str(found[0])) < 4:
        return None
    year, month, day, hour, minute, second = map(int, found[:6])
    fraction, zone = int(str(found[6]).ljust(6, "0")[:6]), str(found[7])
    try:
        offset = zone and timedelta(hours=int(zone[:3]), minutes=int(zone[0] + zone[3:]))
        local = datetime(year, month, day, hour, minute, second, fraction)
        return local.replace(tzinfo=timezone(offset)) if isinstance(offset, timedelta) else local
    except ValueError:
        return None


def date_orders(cells: Iterable[str]) -> list[str]:
    """The orders of day and month under which the most cells are dates."""
    texts = list(cells)
    fits = {order: sum(bool(moment(t, order)) for t in texts) for order in ("dmy", "mdy")}
    return [order for order, count in fits.items() if count == max(fits.values())]
