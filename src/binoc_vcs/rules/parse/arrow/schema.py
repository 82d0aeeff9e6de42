"""What an Arrow schema says: the types of its columns, and its metadata."""

from __future__ import annotations

from typing import Any

import pyarrow as pa
from pyarrow import types

from binoc_vcs.rules.parse import stamps
from binoc_vcs.rules.parse.arrow.leaves import is_text

_EXTENSION, _EXTENSION_METADATA = b"ARROW:extension:name", b"ARROW:extension:metadata"


def column_type(field: pa.Field) -> str:
    """A column's type, named as polars does. How it is stored is no part of the name."""
    extension = (field.metadata or {}).get(_EXTENSION)
    name = _type_name(field.type)
    known = isinstance(field.type, pa.BaseExtensionType)
    return f"{extension.decode(errors='replace')}({name})" if extension and not known else name


def about_column(field: pa.Field) -> dict[str, Any]:
    """What a field says beside its name and type, and likewise the fields within it."""
    kind, metadata = field.type, dict(field.metadata or {})
    metadata.pop(_EXTENSION, None)
    if hasattr(kind, "__arrow_ext_serialize__"):
        metadata[_EXTENSION_METADATA] = kind.__arrow_ext_serialize__()
    if extension := metadata.pop(_EXTENSION_METADATA, None):
        metadata[b"extension"] = extension
    about = stamps.news(metadata)
    if isinstance(kind, pa.FixedShapeTensorType):
        about["tensor"] = {"shape": kind.shape, "names": kind.dim_names, "order": kind.permutation}
    if types.is_dictionary(kind) and kind.ordered:
        about["ordered"] = True
    for inner in map(kind.field, range(kind.num_fields)):
        if found := about_column(inner):
            about[inner.name if types.is_struct(kind) else "items"] = found
    return about


def _type_name(kind: pa.DataType) -> str:
    if isinstance(kind, pa.BaseExtensionType):
        return f"{kind.extension_name}({_type_name(kind.storage_type)})"
    if types.is_dictionary(kind) and is_text(kind.value_type):
        return "Categorical"
    if types.is_dictionary(kind) or types.is_run_end_encoded(kind):
        return _type_name(kind.value_type)
    if types.is_nested(kind):
        return _nested_name(kind)
    if types.is_integer(kind):
        return f"{'U' * types.is_unsigned_integer(kind)}Int{kind.bit_width}"
    if types.is_floating(kind):
        return f"Float{kind.bit_width}"
    if types.is_decimal(kind):
        return f"Decimal(precision={kind.precision}, scale={kind.scale})"
    if types.is_timestamp(kind):
        return f"Datetime({', '.join(filter(None, [kind.unit, kind.tz]))})"
    if types.is_duration(kind):
        return f"Duration({kind.unit})"
    tests = {
        "String": is_text,
        "Boolean": types.is_boolean,
        "Date": types.is_date,
        "Time": types.is_time,
        "Interval": types.is_interval,
        "Null": types.is_null,
    }
    return next((name for name, test in tests.items() if test(kind)), "Binary")


def _nested_name(kind: pa.DataType) -> str:
    if types.is_map(kind):
        return f"Map({column_type(kind.key_field)}, {column_type(kind.item_field)})"
    if types.is_union(kind):
        return " or ".join(map(column_type, kind))
    if types.is_struct(kind):
        fields = ", ".join(f"{field.name!r}: {column_type(field)}" for field in kind)
        return f"Struct({{{fields}}})"
    if types.is_fixed_size_list(kind):
        return f"Array({column_type(kind.value_field)}, shape=({kind.list_size},))"
    return f"List({column_type(kind.value_field)})"
