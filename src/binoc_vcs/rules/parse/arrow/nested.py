"""Spell nested Arrow arrays as the JSON that `documents.canonical` gives, a level at a time."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from itertools import accumulate

import polars as pl
import pyarrow as pa
from pyarrow import types

from binoc_vcs.rules.parse.arrow import leaves
from binoc_vcs.sdk.data import documents

SpellLeaf = Callable[[pa.Array], pl.Series]
"""Spells an array that is not nested. It is called depth first, as Parquet numbers columns."""
_NULL = "null"
_string = json.JSONEncoder(ensure_ascii=False).encode


def cells(array: pa.Array, spell_leaf: SpellLeaf) -> pl.Series:
    """Each value as a cell: JSON if it is nested, and else plain text."""
    if types.is_dictionary(array.type) and not is_nested(array.type):
        return cells(array.dictionary, spell_leaf).gather(leaves.series(array.indices))
    array = _unwrapped(array)
    if types.is_union(array.type):
        members = [cells(child, spell_leaf).to_list() for child in _children(array)]
        return pl.Series([members[m][n] for m, n in _union_places(array)], dtype=pl.String)
    if not is_nested(array.type):
        return spell_leaf(array)
    texts = _json(array, spell_leaf)
    return pl.Series([None if text == _NULL else text for text in texts], dtype=pl.String)


def is_nested(kind: pa.DataType) -> bool:
    if isinstance(kind, pa.BaseExtensionType):
        return is_nested(kind.storage_type)
    if types.is_dictionary(kind) or types.is_run_end_encoded(kind):
        return is_nested(kind.value_type)
    return bool(types.is_nested(kind))


def _unwrapped(array: pa.Array) -> pa.Array:
    """The same values without a dictionary, runs, or an extension around nested storage."""
    kind = array.type
    if types.is_dictionary(kind):
        return _unwrapped(array.dictionary_decode())
    if types.is_run_end_encoded(kind):
        import pyarrow.compute

        return _unwrapped(pyarrow.compute.run_end_decode(array))
    if isinstance(kind, pa.BaseExtensionType) and is_nested(kind):
        return _unwrapped(array.storage)
    return array


def _children(array: pa.Array) -> list[pa.Array]:
    kind = array.type
    if types.is_union(kind):
        return [array.field(n) for n in range(kind.num_fields)]
    if types.is_struct(kind):
        return list(array.flatten())
    if types.is_map(kind):
        return list(_as_list(array).flatten().flatten())
    return [array.flatten()]


def _as_list(array: pa.Array) -> pa.Array:
    return array.view(pa.list_(array.type.field(0))) if types.is_map(array.type) else array


def _json(array: pa.Array, spell_leaf: SpellLeaf) -> list[str]:
    array = _unwrapped(array)
    kind = array.type
    if not is_nested(kind):
        return _leaf_json(array, spell_leaf)
    children = [_json(child, spell_leaf) for child in _children(array)]
    if types.is_union(kind):
        return [children[member][place] for member, place in _union_places(array)]
    if types.is_struct(kind):
        places = documents.mapping([(field.name, n) for n, field in enumerate(kind)])
        fields = [(_string(name), children[places[name]]) for name in sorted(places)]
        return [
            "{" + ", ".join([f"{key}: {texts[n]}" for key, texts in fields]) + "}"
            if valid
            else _NULL
            for n, valid in enumerate(leaves.series(array.is_valid()))
        ]
    lengths = _as_list(array).value_lengths().to_pylist()
    starts = accumulate((length or 0 for length in lengths), initial=0)
    spell = _map_json if types.is_map(kind) else _list_json
    return [
        _NULL if length is None else spell(*(child[start : start + length] for child in children))
        for start, length in zip(starts, lengths, strict=False)
    ]


def _leaf_json(array: pa.Array, spell_leaf: SpellLeaf) -> list[str]:
    texts = spell_leaf(array)
    if types.is_floating(array.type):
        numbers = leaves.series(array if leaves.is_plain(array.type) else array.cast(pa.float32()))
        return json.dumps(numbers.to_list())[1:-1].split(", ") if len(array) else []
    if types.is_integer(array.type) or types.is_boolean(array.type):
        return texts.fill_null(_NULL).to_list()
    return list(map(_string, texts.to_list()))


def _list_json(items: list[str]) -> str:
    return "[" + ", ".join(items) + "]"


def _map_json(keys: list[str], values: list[str]) -> str:
    """A map as an object, whose names are its keys as text."""
    names = [json.loads(key) if key.startswith('"') else key for key in keys]
    fields = documents.mapping(list(zip(names, values, strict=True)))
    return "{" + ", ".join(f"{_string(name)}: {fields[name]}" for name in sorted(fields)) + "}"


def _union_places(array: pa.Array) -> Iterator[tuple[int, int]]:
    """For each value of a union, the child that holds it and its place there."""
    # pyarrow's `type_codes` and `offsets` take no account of where a slice starts.
    _, codes, *rest = array.buffers()
    span = slice(array.offset, array.offset + len(array))
    members = map(array.type.type_codes.index, memoryview(codes or b"").cast("B")[span])
    if array.type.mode == "sparse":
        return zip(members, range(len(array)), strict=True)
    offsets = memoryview(rest[0] or b"")[: span.stop * pa.int32().byte_width].cast("B").cast("i")
    return zip(members, offsets[span], strict=True)
