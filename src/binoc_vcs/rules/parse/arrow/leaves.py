"""Spell Arrow arrays that are not nested, with the spellings of `typed.cell`."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import types

from binoc_vcs.rules.parse import times, typed
from binoc_vcs.sdk.data.artifacts import Cell, bytes_cell

_OFFSET = re.compile(r"([-+])(\d\d):?(\d\d)?")
_FIRST_DAY, _LAST_DAY = -719_160, 2_932_894
"""The days, counted from 1970, that lie in the years 1 to 9999 in every time zone."""
_INFINITE = {32: 2**31 - 1, 64: 2**63 - 1}
"""DuckDB and PostgreSQL store `infinity` as the largest integer of each width."""
_INTERVAL_PARTS = ("months", "days", "milliseconds", "nanoseconds")
_MAX_TEXT = 256 << 20
"""A longer text is compared as bytes, by its hash, and so is never copied."""
_FEW = 0.1
"""Up to this share of a column, mending single cells costs less than a pass over all."""
_MAX_PRECISION = 38
"""polars has no wider decimals."""


def is_plain(kind: pa.DataType) -> bool:
    """Whether polars takes such an array as it is, and spells it by a cast."""
    if types.is_decimal128(kind):
        return bool(0 <= kind.scale <= kind.precision <= _MAX_PRECISION)
    number = types.is_integer(kind) or types.is_float32(kind) or types.is_float64(kind)
    return bool(number or is_text(kind) or types.is_boolean(kind) or types.is_null(kind))


def is_text(kind: pa.DataType) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind))


def cells(array: pa.Array, *, in_utc: bool = True) -> pl.Series:
    """Each value as text. Without `in_utc`, a timestamp is spelled in its column's time zone."""
    kind = array.type
    if is_text(kind) and _longest(array) > _MAX_TEXT:
        return pl.Series(list(map(_bounded_text, array)), dtype=pl.String)
    if is_plain(kind):
        return plain_cells(series(array))
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name == "arrow.uuid":
            return each(array.storage, lambda data: str(uuid.UUID(bytes=data)))
        if kind.extension_name == "arrow.bool8":
            return each(array.storage, lambda number: typed.cell(bool(number)))
        return cells(array.storage, in_utc=in_utc)
    if types.is_float16(kind):
        return cells(array.cast(pa.float32()))
    if types.is_decimal(kind):
        return each(array, lambda number: f"{number:f}")
    if types.is_timestamp(kind):
        return timestamps(integers(array), kind.unit, kind.tz and ("UTC" if in_utc else kind.tz))
    if types.is_date(kind):
        return _dates(integers(array), kind.bit_width)
    if types.is_time(kind) or types.is_duration(kind):
        spell = times.clock if types.is_time(kind) else times.duration
        return each(integers(array), partial(spell, unit=kind.unit))
    if types.is_interval(kind):
        return each(array, _interval)
    return each(array, typed.cell)


def series(array: pa.Array) -> pl.Series:
    """An array in polars, which if handed it directly would import the slow `pyarrow.compute`."""
    return pl.Series(cast(Any, SimpleNamespace(__arrow_c_array__=array.__arrow_c_array__)))


def plain_cells(values: pl.Series) -> pl.Series:
    """Cast to text, with no ".0" after a whole number."""
    text = values.cast(pl.String)
    if not values.dtype.is_float():
        return text
    numbers = values.to_numpy()
    with np.errstate(invalid="ignore"):  # numpy warns of a signalling NaN
        whole = np.flatnonzero(numbers == np.trunc(numbers))
    if len(whole) > _FEW * len(text):
        return text.str.strip_suffix(".0")
    return text.scatter(whole, text.gather(whole).str.strip_suffix(".0")) if len(whole) else text


def each(values: pa.Array | pl.Series, spell: Callable[[Any], str | None]) -> pl.Series:
    """Spell values one by one."""
    listed = values.to_list() if isinstance(values, pl.Series) else values.to_pylist()
    return pl.Series([None if value is None else spell(value) for value in listed], dtype=pl.String)


def integers(array: pa.Array) -> pl.Series:
    """The numbers that stand for an array's dates or times."""
    narrow = array.type.bit_width == pa.int32().bit_width
    return series(array.view(pa.int32() if narrow else pa.int64())).cast(pl.Int64)


def _longest(texts: pa.Array) -> int:
    """An upper bound on the bytes of an array's longest text, which is exact where it matters."""
    if (total := texts.get_total_buffer_size()) <= _MAX_TEXT:
        return int(total)
    return max((text.as_buffer().size for text in texts if text.is_valid), default=0)


def _bounded_text(text: pa.Scalar) -> Cell:
    data = text.as_buffer() if text.is_valid else b""
    return bytes_cell(memoryview(data)) if len(data) > _MAX_TEXT else text.as_py()


def _interval(parts: Any) -> str:
    """Each of Arrow's three kinds of interval has some of these parts."""
    months, days, milli, nano = (getattr(parts, name, 0) for name in _INTERVAL_PARTS)
    return times.interval(
        months, days, milli * (times.TICKS["ns"] // times.TICKS["ms"]) + nano, "ns"
    )


def _dates(ticks: pl.Series, width: int) -> pl.Series:
    per_day = 1 if width == pa.date32().bit_width else times.DAY * times.TICKS["ms"]
    return _in_bulk(
        ticks,
        per_day,
        lambda usual: _days(usual // per_day if per_day > 1 else usual),
        lambda far: times.day(far // per_day),
        _INFINITE[width],
    )


def _days(days: pl.Series) -> pl.Series:
    """Spell dates. That is slow, so where they crowd in a span each day is spelled only once."""
    first, last = days.min(), days.max()
    if isinstance(first, int) and isinstance(last, int) and last - first < len(days):
        span = pl.int_range(first, last + 1, eager=True)
        return span.cast(pl.Date).cast(pl.String).gather(days - first)
    return days.cast(pl.Date).cast(pl.String)


def timestamps(ticks: pl.Series, unit: str, zone: str | None) -> pl.Series:
    """Spell counts of a unit since the start of 1970 in UTC, as the clocks of a zone show them."""

    def spell(usual: pl.Series) -> pl.Series:
        scaled, polars_unit = (usual * times.TICKS["ms"], "ms") if unit == "s" else (usual, unit)
        return _in_zone(scaled.cast(pl.Datetime(polars_unit)), zone)  # type: ignore[arg-type]

    return _in_bulk(
        ticks,
        times.DAY * times.TICKS[unit],
        spell,
        partial(times.utc_timestamp if zone else times.timestamp, unit=unit),
        _INFINITE[64],
    )


def _in_bulk(
    ticks: pl.Series,
    per_day: int,
    spell_usual: Callable[[pl.Series], pl.Series],
    spell_far: Callable[[int], str],
    infinite: int,
) -> pl.Series:
    """Spell moments with polars, but for those in far years, on which it would panic."""
    margin = infinite - 2 * per_day
    low, high = max(_FIRST_DAY * per_day, -margin), min(_LAST_DAY * per_day, margin)
    if low <= cast(int, ticks.min() or 0) and cast(int, ticks.max() or 0) <= high:
        return spell_usual(ticks)
    far = (~ticks.is_between(low, high)).arg_true()
    words = {infinite: "infinity", -infinite: "-infinity"}
    texts = each(ticks.gather(far), lambda tick: words.get(tick) or spell_far(tick))
    return spell_usual(ticks.clone().scatter(far, None)).scatter(far, texts)


def _in_zone(moments: pl.Series, zone: str | None) -> pl.Series:
    """Spell moments, given in UTC, as a zone's clocks show them. An unknown zone is left as UTC."""
    pattern = "%Y-%m-%d %H:%M:%S%.f"
    if not zone:
        return moments.dt.to_string(pattern)
    if offset := _OFFSET.fullmatch(zone):
        sign, hours, minutes = offset.groups("00")
        shifted = moments.dt.offset_by(f"{sign.strip('+')}{hours}h{minutes}m")
        return shifted.dt.to_string(f"{pattern}{sign}{hours}:{minutes}")
    try:
        return moments.dt.convert_time_zone(zone).dt.to_string(f"{pattern}%:z")
    except pl.exceptions.PolarsError:
        return moments.dt.to_string(f"{pattern}+00:00")
