"""Classic NetCDF, in its three widths: a header, and then the arrays as they lie in memory."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np

from binoc_vcs.rules.arrays import strided
from binoc_vcs.rules.arrays.model import ArrayFile, Variable
from binoc_vcs.sdk import DamagedError, Item, UnsupportedError

SIGNATURES = (b"CDF\x01", b"CDF\x02", b"CDF\x05")
_TYPES = dict(
    enumerate(("i1", "S1", ">i2", ">i4", ">f4", ">f8", "u1", ">u2", ">u4", ">i8", ">u8"), 1)
)
_WORD = 4
"""Everything is padded to so many bytes."""
_CORRUPT = "the NetCDF file is corrupt or cut short"


class _Entry(NamedTuple):
    """What the header says of one variable."""

    name: str
    axes: list[tuple[str, int]]
    """The name and length of each. That of the records has the length 0."""
    attributes: dict[str, Any]
    dtype: np.dtype[Any]
    offset: int

    @property
    def has_records(self) -> bool:
        return bool(self.axes) and not self.axes[0][1]

    @property
    def record_size(self) -> int:
        return self.dtype.itemsize * math.prod(length for _, length in self.axes[1:])


def read(item: Item) -> ArrayFile:
    size = item.local_path().stat().st_size
    with item.local_path().open("rb") as stream:
        try:
            header = _Header(stream, size)
            records = header.number()
            if records == (1 << 8 * header.width) - 1:
                raise UnsupportedError("it was written as a stream, without a count of its records")
            axes = [(header.name(), header.number()) for _ in header.listed()]
            attributes = header.attributes()
            entries = [header.variable(axes) for _ in header.listed()]
        except (KeyError, IndexError) as error:
            raise DamagedError(_CORRUPT) from error
    # One record of each such variable comes before the next of any. A lone one is not padded.
    sizes = [entry.record_size for entry in entries if entry.has_records]
    record_size = sum(sizes if len(sizes) == 1 else map(_padded, sizes))
    variables = {}
    for entry in entries:
        shape = tuple(length or records for _, length in entry.axes)
        strides = strided.packed(shape, entry.dtype.itemsize)
        strides = (record_size, *strides[1:]) if entry.has_records else strides
        reader = strided.Strided(item, entry.offset, entry.dtype, strides)
        if all(shape) and entry.offset + reader.span(shape) > size:
            raise DamagedError(_CORRUPT)
        variables[entry.name] = Variable(
            shape=shape,
            dtype=entry.dtype,
            read=reader,
            dimensions=tuple(name for name, _ in entry.axes),
            attributes=entry.attributes,
        )
    return ArrayFile("classic NetCDF", variables, {"": attributes})


class _Header:
    def __init__(self, stream: IO[bytes], size: int) -> None:
        self.stream, self.size = stream, size
        version = SIGNATURES.index(stream.read(_WORD))
        self.width, self.offset_width = (4, 4, 8)[version], (4, 8, 8)[version]

    def number(self, width: int = 0) -> int:
        return int.from_bytes(self._take(width or self.width))

    def name(self) -> str:
        return self._take(self.number()).decode(errors="backslashreplace")

    def listed(self) -> Iterator[int]:
        self.number(_WORD)  # what kind of list it is, which its place tells too
        return iter(range(self.number()))

    def attributes(self) -> dict[str, Any]:
        return {self.name(): self._values() for _ in self.listed()}

    def variable(self, axes: list[tuple[str, int]]) -> _Entry:
        name, own = self.name(), [axes[self.number()] for _ in range(self.number())]
        attributes, dtype = self.attributes(), self._type()
        self.number()  # its size, which may have overflowed
        return _Entry(name, own, attributes, dtype, self.number(self.offset_width))

    def _values(self) -> Any:
        dtype = self._type()
        data = self._take(dtype.itemsize * self.number())
        return data.rstrip(b"\0") if dtype.kind == "S" else np.frombuffer(data, dtype)

    def _type(self) -> np.dtype[Any]:
        return np.dtype(_TYPES[self.number(_WORD)])

    def _take(self, count: int) -> bytes:
        if self.stream.tell() + count > self.size:
            raise DamagedError(_CORRUPT)
        return self.stream.read(_padded(count))[:count]


def _padded(count: int) -> int:
    return count + -count % _WORD
