"""What a spreadsheet makes of a value when it opens a table and saves it again.

The patterns are read by both Python and polars, and only choose the cells that are worth judging.
"""

from __future__ import annotations

import re
from datetime import date, timedelta
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from typing import Literal

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    "sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
NOT_AVAILABLE = "#N/A"
"""The one error value that some tables use on purpose, for a missing value."""
ERROR = (
    r"^(?:#(?:N/A|NV|N/D|#{6,}|"
    r"[¡¿]?(?:REF|DIV/0|VALUE|NAME|NUM|NULL|SPILL|CALC|ERROR|BEZUG|WERT|ZAHL|VALEUR|VALOR|NOM|NOME|"
    r"NOMBRE|RIF|VALORE)[!?])|Err:5[0-9][0-9])$"
)
"""A formula's error value in the commonest languages, or a number too wide for its column."""
DATE_LIKE = rf"(?i)^(?:({_MONTH})[- ]?([0-9]{{1,2}})|([0-9]{{1,2}})[-/]([0-9]{{1,2}}))$"
"""Text that is taken for a date: SEPT2, 1-2, 3/4."""
LONG_DIGITS = r"^[-+]?(?:[0-9]{12,}|[0-9]{5,}E[0-9]{1,2})$"
"""What is shown in scientific notation, and codes that already look so."""
ROUNDED_DIGITS = (
    r"^[-+]?(?:[0-9](?:[.,][0-9]+)?[eE]\+?[0-9]{2}|(?:[0-9]{16,}|[0-9]{6,}0{6})(?:\.0)?)$"
)
SCIENTIFIC = re.compile(r"[0-9][.,][0-9]{1,5}E\+[0-9]{2}")
_KEPT_DIGITS, _SHOWN_DIGITS = 15, 6
"""A spreadsheet keeps so many significant digits, and shows so many in scientific notation."""
_EPOCH, _SERIALS = date(1899, 12, 30), range(36526, 73051)
"""A date may be saved as its number of days. These are the years 2000 to 2099."""
_DATES = (
    rf"(?P<d>\d\d?)[-. ]+(?P<m>{_MONTH})(?P<y>[- ]\d\d(\d\d)?)?",
    rf"(?P<m>{_MONTH})[-. ]+(?P<d>\d\d)",
    r"(?P<y>\d{4})[-/](?P<m>\d\d?)[-/](?P<d>\d\d?)([ T]0?0:00.*)?",
    r"(?P<m>\d\d?)[-/.](?P<d>\d\d?)[-/.](?P<y>\d\d(\d\d)?)( 0?0:00.*)?",
    r"(?P<d>\d\d?)[-/.](?P<m>\d\d?)[-/.](?P<y>\d\d(\d\d)?)( 0?0:00.*)?",
)
Reading = tuple[int, int]
"""A month, and the number that goes with it: a day, or the last digits of a year."""


def became_date(old: str, new: str) -> Literal["surely", "perhaps"] | None:
    """ "Perhaps" means that a person might write a true date out in the same way."""
    if not (found := re.match(DATE_LIKE, old)) or _letters_and_digits(old) == _letters_and_digits(
        new
    ):
        return None
    for reading, (form, by_day) in date_readings(new).items():
        if reading in text_readings(old) and (form != "serial" or found[1]):
            return "surely" if form == "short" or (by_day and found[1]) else "perhaps"
    return None


def text_readings(text: str) -> list[Reading]:
    """How a spreadsheet may read `DATE_LIKE` text, under one locale or another."""
    if not (found := re.match(DATE_LIKE, text)):
        return []
    if found[1]:
        return [(_month(found[1]), int(found[2]))]
    first, second = int(found[3]), int(found[4])
    return [(first, second), (second, first)]


def date_readings(text: str) -> dict[Reading, tuple[str, bool]]:
    """What text a date may have come from, with the date's form and whether its day counts."""
    if text.isascii() and text.isdigit() and int(text[:6]) in _SERIALS:
        day = _EPOCH + timedelta(int(text))
        return {(day.month, day.day): ("serial", True)}
    readings = {}
    for found in filter(None, (re.fullmatch(form, text, re.I | re.ASCII) for form in _DATES)):
        month, number, year = _month(found["m"]), int(found["d"]), found.groupdict().get("y")
        if year and number == 1:
            readings[month, int(year[-2:])] = "full", False
        readings[month, number] = "full" if year else "short", True
    return readings


def lost_digits(old: str, new: str, *, codes: bool) -> bool:
    """Whether `new` is a long number as a spreadsheet or a 64-bit float leaves it.

    Six digits padded with zeros count only among `codes`, since a quantity may be rounded so.
    """
    if not (re.match(LONG_DIGITS, old) and re.match(ROUNDED_DIGITS, new)):
        return False
    before, after = Decimal(old), number(new)
    if before == after:
        return False
    if "e" in new.lower():
        half_a_unit = Decimal(5).scaleb(int(after.as_tuple().exponent) - 1)
        return abs(before - after) <= half_a_unit or float(before) == float(after)
    as_float = float(before)
    return after in (
        Context(_KEPT_DIGITS, ROUND_DOWN).plus(before),
        Context(_KEPT_DIGITS, ROUND_HALF_UP).plus(before),
        Context(_SHOWN_DIGITS, ROUND_HALF_UP).plus(before) if codes else None,
        Decimal(as_float),
        Decimal(repr(as_float)),
    )


def number(rounded: str) -> Decimal:
    """The value of a cell that matches `ROUNDED_DIGITS`."""
    return Decimal(rounded.replace(",", "."))


def _month(text: str) -> int:
    return int(text) if text.isdigit() else _MONTHS.index(text[:3].lower()) + 1


def _letters_and_digits(text: str) -> str:
    return re.sub(r"\W", "", text).lower()
