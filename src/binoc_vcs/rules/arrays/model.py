"""What the reader of each array format gives."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen

Shape = tuple[int, ...]
Box = tuple[slice, ...]
"""A start and a stop on each axis."""
Field = tuple[str, ...]
"""The names that lead to a field of a structured type. Any other type has the one field `()`."""


@dataclass(frozen=True, kw_only=True)
class Variable:
    """One array, whose values stay in the file."""

    shape: Shape
    dtype: np.dtype[Any]
    read: Callable[[Box], NDArray[Any]]
    """In an array of objects, each is a `str`."""
    dimensions: tuple[str, ...] = ()
    """The names of the axes, if all have one."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    chunks: Shape = ()
    """The shape of the pieces that are decompressed whole."""
    fortran: bool = False
    """Whether neighbours along the first axis are stored together, and not those of the last."""
    storage: Mapping[str, str] = field(default_factory=dict)
    """How the values are written down, by aspect: {"compression": "gzip"}."""
    unread: str = ""
    """Why the values cannot be read, if so."""
    digest: Callable[[], str] | None = None
    """Hashes the stored bytes, where equal bytes mean equal values. An unread variable has it."""
    release: Callable[[], None] | None = None
    """Deletes any temporary copy."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def fields(self) -> dict[Field, np.dtype[Any]]:
        return _fields(self.dtype)

    def transposed(self, order: Sequence[int]) -> Variable:
        """A view whose axis n is this variable's axis `order[n]`."""

        def read(box: Box) -> NDArray[Any]:
            block = self.read(tuple(box[order.index(axis)] for axis in range(len(order))))
            return block.transpose((*order, *range(len(order), block.ndim)))

        shape, dimensions, chunks = (
            tuple(per_axis[axis] for axis in order) if per_axis else ()
            for per_axis in list[Any]((self.shape, self.dimensions, self.chunks))
        )
        fortran = self.fortran != (order[0] == len(order) - 1)
        return replace(
            self, shape=shape, dimensions=dimensions, chunks=chunks, read=read, fortran=fortran
        )


@frozen
class ArrayFile:
    format: str
    variables: Mapping[str, Variable]
    """By path. The one array of an npy file has the name ""."""
    groups: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The attributes of each group, by path. The file's own have the path ""."""
    links: Mapping[str, str] = field(default_factory=dict)
    """Where each link leads, in words. None is followed."""
    read_whole: bool = True
    """False if the file holds something that is not compared, such as an odd attribute."""

    def coordinate(self, dimension: str) -> Variable | None:
        """The variable that labels the places along a dimension, as in NetCDF."""
        found = self.variables.get(dimension)
        usable = found and found.dimensions == (dimension,) and not found.dtype.names
        return found if found and usable and not found.unread else None


def field_name(variable: str, path: Field) -> str:
    return ".".join(filter(None, (variable, *path)))


def type_name(dtype: np.dtype[Any]) -> str:
    """A type's name. Byte order and the width of text are storage, and no part of it."""
    if dtype.subdtype:
        return f"{type_name(dtype.base)}[{shape_text(dtype.shape)}]"
    if dtype.names:
        return "records"
    if dtype.kind in "SUO":
        return "variable-length values" if "sequence" in (dtype.metadata or ()) else "text"
    return "bytes" if dtype.kind == "V" else dtype.name


def shape_text(shape: Shape) -> str:
    return "×".join(f"{length:,}" for length in shape) or "a scalar"


def _fields(dtype: np.dtype[Any]) -> dict[Field, np.dtype[Any]]:
    if not dtype.base.names:
        return {(): dtype}
    return {
        (name, *path): np.dtype((inner, dtype.shape)) if dtype.shape else inner
        for name in dtype.base.names
        for path, inner in _fields(dtype.base[name]).items()
    }
