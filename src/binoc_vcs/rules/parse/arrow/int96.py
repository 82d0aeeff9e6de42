"""The INT96 timestamps of Spark, Hive and Impala: a Julian day, and nanoseconds within it.

pyarrow gives either their range or their precision, and adds 584 years to those with negative
nanoseconds, which its own older versions wrote for times before 1970. So it is handed a footer
that calls them strings of twelve bytes, which are stored alike, and they are decoded here.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import parquet

from binoc_vcs.rules.parse import times
from binoc_vcs.rules.parse.arrow import leaves

_LAYOUT = np.dtype([("nanoseconds", "<i8"), ("day", "<i4")])
_JULIAN_EPOCH = 2_440_588
_PER_MICROSECOND = times.TICKS["ns"] // times.TICKS["us"]
_MAGIC = b"PAR1"
# A schema element in Thrift's compact form: type, perhaps a length, repetition, and then its name.
_INT96_ELEMENT = rb"\x15\x06(?:\x15.\x15|\x25)([\x00\x02\x04]\x18.{1,2}(?:%s))"
_BYTES_ELEMENT = b"\x15\x0e\x15\x18\x15\\1"


def footer_with_bytes(stream: pa.NativeFile, names: Iterable[str]) -> Any:
    """The file's footer, in which the INT96 columns of these names are twelve bytes each."""
    end = stream.size() - 2 * len(_MAGIC)
    length = int.from_bytes(stream.read_at(len(_MAGIC), end), "little")
    element = _INT96_ELEMENT % b"|".join(re.escape(name.encode()) for name in names)
    footer = re.sub(element, _BYTES_ELEMENT, stream.read_at(length, end - length), flags=re.DOTALL)
    tail = len(footer).to_bytes(len(_MAGIC), "little") + _MAGIC
    return parquet.read_metadata(pa.BufferReader(_MAGIC + footer + tail))


def cells(array: pa.Array) -> pl.Series:
    if array.type != pa.binary(_LAYOUT.itemsize):
        raise NotImplementedError("INT96 in a footer of unusual form")
    start = array.offset * _LAYOUT.itemsize
    stored = np.frombuffer(array.buffers()[1] or b"", _LAYOUT, len(array), start)
    within_day, rest = np.divmod(stored["nanoseconds"], _PER_MICROSECOND)
    # Spark overflows when it writes the farthest years. The same overflow here undoes that.
    days = stored["day"].astype(np.int64) - _JULIAN_EPOCH
    microseconds = days * (times.DAY * times.TICKS["us"]) + within_day
    texts = leaves.timestamps(pl.Series(microseconds), "us", None)
    if len(finer := np.flatnonzero(rest)):
        ticks = zip(microseconds[finer].tolist(), rest[finer].tolist(), strict=True)
        texts.scatter(finer, [times.timestamp(a * _PER_MICROSECOND + b, "ns") for a, b in ticks])
    return (
        texts.scatter(leaves.series(array.is_null()).arg_true(), None)
        if array.null_count
        else texts
    )
