"""Format 1 as a pydantic schema, which loads stored changesets and gives the JSON Schema.

Unknown fields are allowed everywhere, since a later release may add some. The schema is given to
pydantic-core directly: `pydantic.TypeAdapter` takes as long to load as a changelog takes to print.
"""

import json
from collections.abc import Callable
from typing import Any

from pydantic_core import CoreSchema, ErrorDetails, SchemaValidator, ValidationError
from pydantic_core import core_schema as core

from binoc_vcs.changeset.model import (
    NO_CHANGE,
    Block,
    Changeset,
    Claim,
    Diagnostic,
    DiffNode,
    Example,
    Source,
)

_Fields = dict[str, CoreSchema]
_before, _after = core.no_info_before_validator_function, core.no_info_after_validator_function


def validate(data: Any) -> Changeset:
    """Build a changeset from its JSON, or raise a ValueError that names the first faulty field."""
    try:
        changeset: Changeset = _VALIDATOR.validate_python(data)
    except ValidationError as invalid:
        raise ValueError(_fault(invalid.errors()[0])) from None
    return changeset


def _fault(error: ErrorDetails) -> str:
    field = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"the field '{field}' is missing"
    subject = f"the field '{field}'" if field else "it"
    predicate = error["msg"].partition(" ")[2]  # as in "Input should be a valid list"
    return f"{subject} {predicate.replace('valid dictionary', 'JSON object')}"


def _object(
    required: _Fields, optional: _Fields | None = None, ref: str | None = None
) -> CoreSchema:
    fields = {
        name: core.typed_dict_field(schema, required=name in required)
        for name, schema in (required | (optional or {})).items()
    }
    return core.typed_dict_schema(fields, ref=ref)


def _record(
    build: Callable[..., Any], required: _Fields, optional: _Fields, ref: str | None = None
) -> CoreSchema:
    """An object whose fields are the arguments of `build`. A null is a field left out."""

    def given(data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data

    return _after(
        lambda fields: build(**fields), _before(given, _object(required, optional)), ref=ref
    )


def _as_it_is(schema: CoreSchema) -> CoreSchema:
    """Check a value, and keep it whole: with its unknown fields, and in its own order."""

    def check(value: Any, handler: Callable[[Any], Any]) -> Any:
        handler(value)
        return value

    return core.no_info_wrap_validator_function(check, schema)


def _list(item: CoreSchema, collect: Callable[[Any], Any] = tuple) -> CoreSchema:
    return _after(collect, core.list_schema(item))


def _one_of(*choices: str) -> CoreSchema:
    return core.literal_schema(list(choices))


def _segment_text(segment: dict[str, Any]) -> str:
    [value] = segment.values()
    return str(value["value"] if "path" in segment else value)


def _preview_text(preview: dict[str, Any]) -> str | None:
    value = preview["value"]
    return value if value is None or isinstance(value, str) else json.dumps(value)


def _annotation_list(annotations: Any) -> Any:
    """Annotations may also be a map of keys to values."""
    if not isinstance(annotations, dict):
        return annotations
    return [{"package": "binoc", "key": key, "value": value} for key, value in annotations.items()]


def _block(*, total_count: int = 0, truncated: bool = False, **fields: Any) -> Block:
    return Block(total_count=total_count or len(fields.get("examples", ())), **fields)


def _changeset(*, root: DiffNode = NO_CHANGE, **fields: Any) -> Changeset:
    return Changeset(root=root, **fields)


_STRING, _ANY = core.str_schema(strict=True), core.any_schema()
_COUNT, _FLAG = core.int_schema(strict=True, ge=0), core.bool_schema(strict=True)
_STRINGS, _MAP = core.list_schema(_STRING), core.dict_schema(_STRING)

_SEGMENT = core.chain_schema(
    [
        core.dict_schema(min_length=1, max_length=1),
        _as_it_is(_object({}, {"text": _STRING, "path": _object({"value": _STRING})})),
        core.no_info_plain_validator_function(_segment_text),
    ]
)
_TEXT = _before(
    lambda text: [{"text": text}] if isinstance(text, str) else text, _list(_SEGMENT, "".join)
)
_DIAGNOSTIC = _record(
    Diagnostic,
    {"severity": _one_of("error", "warning", "suggestion"), "code": _STRING, "message": _TEXT},
    {"location": _STRING},
    ref="diagnostic",
)
_DIAGNOSTICS = _list(core.definition_reference_schema("diagnostic"))
_SOURCE = _record(
    Source,
    {"path": _STRING, "side": _one_of("from", "to")},
    {"evidence": _STRING, "action": _STRING},
    ref="source",
)
_PREVIEW = _after(_preview_text, _object({"value": _ANY}))
_EXAMPLE = _record(
    Example, {}, {"locator": _MAP, "before": _PREVIEW, "after": _PREVIEW, "fields": _MAP}
)
_BLOCK = _record(
    _block,
    {"id": _STRING, "kind": _STRING},
    {
        "label": _STRING,
        "total_count": _COUNT,
        "truncated": _FLAG,
        "examples": _list(_EXAMPLE),
        "extract": _list(_record(lambda aspect: aspect, {"aspect": _STRING}, {})),
    },
    ref="block",
)
_TABLE = _object(
    {
        "rows_before": _COUNT,
        "rows_after": _COUNT,
        "rows_added": _COUNT,
        "rows_removed": _COUNT,
        "rows_modified": _COUNT,
        "cells_changed": _COUNT,
        "cells_by_column": core.dict_schema(_STRING, _COUNT),
        "columns_added": _STRINGS,
        "columns_removed": _STRINGS,
        "columns_renamed": core.dict_schema(_STRING, _STRING),
        "columns_reordered": _FLAG,
        "rows_reordered": _FLAG,
        "matched_by": _one_of("declared-key", "schema-key", "inferred-key", "content", "position"),
        "key": core.nullable_schema(_STRINGS),
    },
    ref="table",
)
_BEFORE_AND_AFTER = _object({"before": _COUNT, "after": _COUNT})
_NUMBER = core.float_schema(strict=True)
_VERSION_PROFILE = _object(
    {"rows": _COUNT, "blanks": _COUNT},
    {
        "values": core.dict_schema(_STRING, _COUNT),
        "counts": core.list_schema(_COUNT),
        "median": _NUMBER,
    },
)
_PROFILE = _object(
    {"before": _VERSION_PROFILE, "after": _VERSION_PROFILE}, {"bins": core.list_schema(_NUMBER)}
)
_DETAILS = _object(
    {},
    {
        "table": _TABLE,
        "tables": core.dict_schema(_STRING, _TABLE),
        "profile": core.dict_schema(_STRING, _PROFILE),
        "edits": core.list_schema(_object({"verb": _STRING, "params": _MAP})),
        "cells_within_tolerance": _COUNT,
        "unclaimed": _STRING,
        "rows": _COUNT,
        "columns": _COUNT,
        "gathered": _FLAG,
        "set": _STRING,
        "shards": _BEFORE_AND_AFTER,
        "files": _BEFORE_AND_AFTER,
    },
)
_ANNOTATION = _as_it_is(_object({"key": _STRING, "value": _ANY}, {"package": _STRING}))
_NODE = _record(
    DiffNode,
    {"action": _STRING, "item_type": _STRING, "path": _STRING},
    {
        "sources": _list(_SOURCE),
        "summary": _TEXT,
        "tags": _list(_STRING, frozenset),
        "children": _list(core.definition_reference_schema("node")),
        "details": _as_it_is(_DETAILS),
        "annotations": _before(_annotation_list, _list(_ANNOTATION)),
        "detail_blocks": _list(_BLOCK),
        "diagnostics": _DIAGNOSTICS,
        "comparator": _STRING,
        "transformed_by": _list(_STRING),
    },
    ref="node",
)
_CLAIM = _record(Claim, {"verb": _STRING}, {"params": _MAP, "summary": _TEXT}, ref="claim")
CHANGESET = core.definitions_schema(
    _record(
        _changeset,
        {"from_snapshot": _STRING, "to_snapshot": _STRING},
        {
            "claims": _list(_CLAIM),
            "root": core.nullable_schema(core.definition_reference_schema("node")),
            "diagnostics": _DIAGNOSTICS,
            "metadata": core.dict_schema(_STRING, _STRING),
        },
    ),
    [_NODE, _DIAGNOSTIC],
)
_VALIDATOR = SchemaValidator(CHANGESET)
