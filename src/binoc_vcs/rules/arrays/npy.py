"""NumPy's npy and npz. An array of Python objects is a pickle, and is never loaded."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, Any

import numpy as np
from numpy.lib import format as numpy_format

from binoc_vcs.rules.arrays import strided
from binoc_vcs.rules.arrays.model import ArrayFile, Shape, Variable
from binoc_vcs.rules.faults import is_about_content
from binoc_vcs.sdk import DamagedError, Item, TooLargeError, UnsupportedError
from binoc_vcs.sdk.items import digest

_MAX_HEADER = 1 << 20
"""The header is a Python literal, and parsing a longer one could exhaust memory."""
_LAST_VERSION = 3


def read_npy(item: Item) -> ArrayFile:
    return ArrayFile("npy", {"": _variable(item)})


def read_npz(members: Sequence[Item]) -> ArrayFile:
    return ArrayFile("npz", dict(_named(members, "")))


def _named(members: Sequence[Item], folder: str) -> Iterator[tuple[str, Variable]]:
    for member in members:
        name, hashed = folder + member.name, partial(digest, member)
        if member.kind == "folder":
            yield from _named(member.children(), f"{name}/")
        elif name.endswith(".npy"):
            found = replace(_variable(member), digest=hashed, release=member.release)
            yield name.removesuffix(".npy"), found
        else:
            shape, reason = (member.size() or 0,), "it is not an array"
            read = strided.Strided(member, 0, np.dtype("u1"), (1,))
            yield (
                name,
                Variable(shape=shape, dtype=read.dtype, read=read, unread=reason, digest=hashed),
            )


def _variable(item: Item) -> Variable:
    with item.open() as stream:
        offset, shape, dtype, fortran = _header(stream)
    strides = strided.packed(shape, dtype.itemsize, fortran=fortran)
    read = strided.Strided(item, offset, dtype, strides)
    storage = {"memory order": "Fortran" if fortran else "C"}
    found = Variable(shape=shape, dtype=dtype, read=read, fortran=fortran, storage=storage)
    if dtype.hasobject:
        reason = "it is a pickle, which could run code"
        return replace(found, unread=reason, digest=partial(digest, item))
    surplus = (item.size() or item.local_path().stat().st_size) - offset - read.span(shape)
    if surplus < 0:
        raise DamagedError("the array is cut short")
    if surplus:
        raise UnsupportedError("more follows its first array. Save several arrays as npz")
    return found


def _header(stream: IO[bytes]) -> tuple[int, Shape, np.dtype[Any], bool]:
    """Where the values start, and their shape, type and order. numpy has no call for version 3."""
    if stream.read(len(numpy_format.MAGIC_PREFIX)) != numpy_format.MAGIC_PREFIX:
        raise DamagedError("it is not an npy file")
    version = int.from_bytes(stream.read(2)[:1])
    if version > _LAST_VERSION:
        raise UnsupportedError(f"it is of version {version} of the npy format")
    width = 2 if version == 1 else 4
    if (length := int.from_bytes(stream.read(width), "little")) > _MAX_HEADER:
        raise TooLargeError(f"its header has over {_MAX_HEADER:,} bytes")
    try:
        text = stream.read(length).decode("utf-8" if version == _LAST_VERSION else "latin-1")
        start, _, rest = text.rpartition("'shape'")
        header = ast.literal_eval(f"{start}'shape'{rest.replace('L', '')}")  # Python 2 wrote 3L
        shape = tuple(header["shape"])
        if not all(isinstance(n, int) and n >= 0 for n in shape):
            raise ValueError(shape)
        dtype = numpy_format.descr_to_dtype(header["descr"])
        offset = numpy_format.MAGIC_LEN + width + length
        return offset, shape, dtype, bool(header["fortran_order"])
    except Exception as error:
        if not is_about_content(error):
            raise
        raise DamagedError("the npy header is corrupt or cut short") from error
