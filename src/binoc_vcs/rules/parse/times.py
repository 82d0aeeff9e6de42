"""Spell counts of days and seconds as dates and times, beyond the range of Python's own types."""

from datetime import date, timedelta

TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
"""How many of each unit make a second."""
DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097
"""The Gregorian calendar repeats itself after this long."""


def day(days: int) -> str:
    """The date that many days after the start of 1970, in ISO 8601."""
    cycles, rest = divmod(days + _EPOCH - 1, _CYCLE_DAYS)
    found = date.fromordinal(rest + 1)
    year = found.year + cycles * _CYCLE_YEARS
    digits = f"{year:04}" if 0 <= year <= date.max.year else f"{year:+05}"
    return f"{digits}-{found:%m-%d}"


def timestamp(ticks: int, unit: str) -> str:
    """The date and time that long after the start of 1970."""
    days, rest = divmod(ticks, DAY * TICKS[unit])
    return f"{day(days)} {clock(rest, unit, digits=3)}"


def utc_timestamp(ticks: int, unit: str) -> str:
    return f"{timestamp(ticks, unit)}+00:00"


def clock(ticks: int, unit: str, *, digits: int = 6) -> str:
    """A time of day. A fraction of a second has at least `digits` digits."""
    seconds, rest = divmod(ticks, TICKS[unit])
    hms = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return hms + _fraction(rest, unit, digits)


def duration(ticks: int, unit: str) -> str:
    """A length of time as Python spells it: "2 days, 3:04:05"."""
    seconds, rest = divmod(ticks, TICKS[unit])
    days, seconds = divmod(seconds, DAY)
    whole_days = f"{days} day{'' if abs(days) == 1 else 's'}, " if days else ""
    return f"{whole_days}{timedelta(seconds=seconds)}{_fraction(rest, unit, 6)}"


def interval(months: int, days: int, ticks: int, unit: str) -> str:
    """A span of the calendar, whose months and days have no fixed length, in ISO 8601."""
    seconds, rest = divmod(abs(ticks), TICKS[unit])
    return f"P{months}M{days}DT{'-' * (ticks < 0)}{seconds}{_fraction(rest, unit, 3)}S"


def packed_interval(data: bytes) -> str:
    """The months, days and milliseconds that Parquet and Avro pack in twelve bytes."""
    months, days, ticks = (int.from_bytes(data[n : n + 4], "little") for n in (0, 4, 8))
    return interval(months, days, ticks, "ms")


def _fraction(ticks: int, unit: str, digits: int) -> str:
    if not ticks:
        return ""
    text = f"{ticks * (TICKS['ns'] // TICKS[unit]):09}"
    while len(text) > digits and text.endswith("000"):
        text = text[:-3]
    return f".{text}"
