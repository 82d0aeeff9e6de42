"""The number formats that decide what a number is: a date, a duration, or a code with zeros."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta
from functools import lru_cache, partial
from typing import Any

Reading = Callable[[float], Any]
"""Gives the value that a stored number stands for."""

_BUILT_IN = {
    **dict.fromkeys((*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)), "yyyy"),
    46: "[h]",
}
"""Stand-ins for the built-in formats that show a date, a time or a duration."""
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general', re.IGNORECASE)
_MASK = re.compile(r"\(?0[-0 ()/]*0")
_EPOCH_1900, _EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
_FALSE_LEAP_DAY = 60
"""Excel counts 29 February 1900, so the days before it are one off."""
_MILLISECONDS_A_DAY = 86_400_000


class Padded(str):
    """A whole number with the leading zeros that its format shows, as of a zip code."""


def readings(
    format_ids: Iterable[int], formats: Mapping[int, str], *, from_1904: bool
) -> dict[int, Reading]:
    """By the number of a style, how to read its numbers. Plain numbers have no entry."""
    ids = list(format_ids)
    known = {n: _reading(formats.get(n) or _BUILT_IN.get(n, ""), from_1904) for n in set(ids)}
    return {style: reading for style, n in enumerate(ids) if (reading := known[n])}


def iso_moment(text: str) -> date | time | str:
    """The date or time in ISO 8601 that a cell stores, or the text itself if it is neither."""
    kind = datetime if "T" in text else time if ":" in text else date
    try:
        return kind.fromisoformat(text.removesuffix("Z"))
    except ValueError:
        return text


def as_time(span: timedelta) -> time | timedelta:
    """A time of day, or a duration where it does not fit in one."""
    return (datetime.min + span).time() if span.days == 0 else span


def _reading(format: str, from_1904: bool) -> Reading | None:
    positive = _LITERAL.sub("", format).partition(";")[0].lower()
    if "[" in positive:
        return partial(_or_plain, _duration)
    if re.search("[dmyhs]", positive):
        return partial(_or_plain, partial(_moment, from_1904=from_1904))
    mask = re.sub(r'[\\"]', "", format.partition(";")[0])
    return partial(_padded, mask) if _MASK.fullmatch(mask) else None


def _or_plain(reading: Reading, number: float) -> Any:
    try:
        return reading(number)
    except (OverflowError, ValueError):
        return number


def _duration(days: float) -> timedelta:
    return timedelta(milliseconds=round(days * _MILLISECONDS_A_DAY))


@lru_cache(maxsize=1 << 12)
def _moment(days: float, *, from_1904: bool) -> Any:
    if days < 1:
        return days if days < 0 else as_time(_duration(days))
    if from_1904:
        found = _EPOCH_1904 + _duration(days)
    else:
        found = _EPOCH_1900 + _duration(days + (days < _FALSE_LEAP_DAY))
    return found.date() if days.is_integer() else found


def _padded(mask: str, number: float) -> Padded | float:
    """A whole number in a mask of zeros and separators, such as 00000 or 000-00-0000."""
    if number < 0 or not number.is_integer():
        return number
    places = mask.count("0")
    digits = str(int(number)).zfill(places)
    surplus = len(digits) - places + 1
    return Padded(mask.replace("0", "{}").format(digits[:surplus], *digits[surplus:]))
