"""What stored values mean, and when two of them are equal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.rules.arrays import blocks
from binoc_vcs.rules.arrays.model import Field, Variable
from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import bytes_cell
from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Hashes, Mask

MISSING = "(missing)"
_FAMILIES = {**dict.fromkeys("biufc", "number"), **dict.fromkeys("SUO", "text")}
_FILLS, _PACKING = ("_FillValue", "missing_value"), ("scale_factor", "add_offset")
_NETCDF_FILL = 9.969209968386869e36
"""What NetCDF puts where no floating-point value was written."""
_EXACT_INTEGERS = 2**53
"""A float64 holds every whole number up to this."""


class Values(NamedTuple):
    data: NDArray[Any]
    missing: Mask
    """NaN, NaT, or the fill value that the attributes name."""

    def at(self, where: Any) -> Values:
        return Values(self.data[where], self.missing[where])

    def text(self, place: int) -> str:
        value = self.data[place]
        if self.missing[place]:
            return MISSING if value == value else "NaT" if self.data.dtype.kind in "Mm" else "NaN"
        return str(value).removesuffix(".0") if self.data.dtype.kind == "f" else str(value)


def comparable(old: Variable, new: Variable) -> list[Field]:
    """The fields that both have, with values of one kind."""

    def kinds(variable: Variable) -> dict[Field, object]:
        fields = variable.fields.items()
        return {path: (_FAMILIES.get(t.base.kind, t.base.kind), t.shape) for path, t in fields}

    before = kinds(old)
    return [path for path, kind in kinds(new).items() if before.get(path) == kind]


def decoding(variable: Variable) -> str:
    """Stands for the type, and the attributes that change what a stored value means."""
    given = [(name, _numbers(variable, name).tolist()) for name in (*_FILLS, *_PACKING)]
    return f"{variable.dtype} {given}"


def decoded(block: NDArray[Any], variable: Variable, field: Field = ()) -> Values:
    """One field of a block, unpacked as the CF conventions of NetCDF say."""
    for name in field:
        block = block[name]
    data, kind = np.atleast_1d(block), block.dtype.kind
    if kind in "SV":
        spell = bytes_cell if kind == "V" else lambda text: text.decode(errors="backslashreplace")
        data = np.array(list(map(spell, data.ravel().tolist())), object).reshape(data.shape)
    missing: Mask = data != data
    if kind in "iuf" and not field:
        with np.errstate(all="ignore"):
            for fill in (fill for name in _FILLS for fill in _numbers(variable, name)):
                missing |= data == (data.dtype.type(fill) if kind == "f" else fill)
            if kind == "f" and variable.dimensions:
                missing |= data == np.float64(_NETCDF_FILL)
            scale, offset = (_numbers(variable, name) for name in _PACKING)
            if len(scale) or len(offset):
                data = data * (scale[0] if len(scale) else 1.0) + offset[:1].sum()
    return Values(data, missing)


def differ(old: Values, new: Values) -> Mask:
    before, after = old.data, new.data
    if {before.dtype.kind, after.dtype.kind} in ({"i", "f"}, {"u", "f"}):
        before, after = before.astype(np.longdouble), after.astype(np.longdouble)
    found: Mask = np.where(old.missing | new.missing, old.missing != new.missing, before != after)
    return found


def hashes(variable: Variable, fields: Sequence[Field], axis: int | None) -> Hashes:
    """A hash of each slice across an axis, or one of all the values in C order.

    Each is a sum over values and their places, so it does not depend on the shape of the blocks.
    """
    shape = variable.shape
    found = np.zeros(1 if axis is None else shape[axis], np.uint64)
    for (places,) in blocks.paired([variable], [[range(length)] for length in shape]):
        block = blocks.take(variable, places)
        position = np.zeros((), np.uint64)
        grid: tuple[NDArray[Any], ...] = np.ix_(*places)
        for number, indexes in enumerate(grid):
            if number != axis:
                position = position * np.uint64(shape[number]) + indexes.astype(np.uint64)
        mixed = joins.scramble(np.atleast_1d(position))
        for field in fields:
            bits = _bits(decoded(block, variable, field))
            inner = bits.reshape((*bits.shape[: len(shape) or 1], -1))
            for part in np.moveaxis(inner, -1, 0):
                mixed = joins.scramble(joins.scramble(mixed + part))  # once leaves signs weak
        if axis is None:
            found += mixed.sum()
        else:
            others = tuple(number for number in range(len(shape)) if number != axis)
            found[places[axis][0] : places[axis][-1] + 1] += mixed.sum(others)
    return found


def attribute(value: Any) -> Any:
    """An attribute as a document's value. A list is one text, and a list of one is that one."""
    if isinstance(value, np.ndarray):
        return (
            attribute(value.flat[0])
            if value.size == 1
            else ", ".join(map(str, map(attribute, value)))
        )
    if isinstance(value, dict):
        return {name: attribute(inner) for name, inner in value.items()}
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, int | float | np.integer | np.floating):
        return documents.Number(str(value))
    return str(value)


def _numbers(variable: Variable, name: str) -> NDArray[Any]:
    found = np.ravel(variable.attributes.get(name, ()))
    return found if found.dtype.kind in "iuf" else np.zeros(0)


def _bits(values: Values) -> Hashes:
    """64 bits for each value, which equal values share whatever their types."""
    data, kind = values.data, values.data.dtype.kind
    if kind in "Mm":  # in other units, equal moments merely fail to be recognised
        bits = data.astype(np.int64) + hash(np.datetime_data(data.dtype))
    elif kind in "biuf" and data.dtype.itemsize <= np.dtype(np.float64).itemsize:
        with np.errstate(invalid="ignore"):
            numbers = data.astype(np.float64) + 0.0  # which makes -0.0 into 0.0
        bits = numbers.view(np.int64)
        if kind in "iu":
            bits = np.where(abs(numbers) < _EXACT_INTEGERS, bits, data.astype(np.int64))
    else:
        texts = map(str, data.ravel().tolist())
        bits = np.fromiter(map(hash, texts), np.int64, data.size).reshape(data.shape)
    return np.where(values.missing, -1, bits).astype(np.uint64)
