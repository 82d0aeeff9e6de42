"""Validate plain data as a config dataclass, by a pydantic schema made from its type hints.

To add a key, add a field. It may have any of these types, or one of them `| None`:

- `str`, `bool`, `int`, `float` or a `Literal`. Numbers cannot be negative.
- `tuple[X, ...]`, which also takes a single X, and `dict[str, X]`.
- A dataclass, which is written as a mapping.
- A class with a `from_text` class method, which is written as one scalar, such as `5%`. The method
  raises a ValueError that says what the key must be: "a count or a percentage".

The schema is given to pydantic-core directly. Hooks read the config on every commit, and
`pydantic.TypeAdapter` takes over four times as long to load.
"""

from __future__ import annotations

from dataclasses import MISSING, fields, is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic_core import CoreSchema, ErrorDetails, SchemaValidator, ValidationError
from pydantic_core import core_schema as core

from binoc_vcs.config import checks
from binoc_vcs.config.syntax import MistakeError, Place, Scalar
from binoc_vcs.sdk.words import did_you_mean

_before, _after = core.no_info_before_validator_function, core.no_info_after_validator_function
_EXPECTED = {
    str: "text",
    bool: "true or false",
    int: "a whole number, 0 or more",
    float: "a number, 0 or more",
}


def validate(kind: Any, plain: Any) -> Any:
    """Build the dataclass `kind` from what YAML or TOML gave, or raise a `MistakeError`."""
    try:
        return SchemaValidator(schema(kind)).validate_python(plain)
    except ValidationError as invalid:
        # A misspelt key is also a missing one, and the misspelling is the one to correct.
        first = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _mistake(kind, first) from None


@cache
def schema(kind: Any) -> CoreSchema:
    """The pydantic schema for one type hint."""
    kind = _without_none(kind)
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return _before(_typed, core.any_schema())
    if origin is Literal:
        return _before(_as_written, core.literal_schema(list(arguments)))
    if origin is tuple:
        one = schema(arguments[0])
        many = core.list_schema(one)
        spellings = core.union_schema([many, one])
        return _after(tuple, _before(_listed, many, json_schema_input_schema=spellings))
    if origin is dict:
        values = core.dict_schema(core.str_schema(), schema(arguments[1]))
        return values if arguments[1] is Any else _before(_nulls_as_empty, values)
    if hasattr(kind, "from_text"):
        spellings = core.union_schema([core.str_schema(), core.float_schema()])
        return core.no_info_plain_validator_function(
            lambda value: kind.from_text(str(value)), json_schema_input_schema=spellings
        )
    if is_dataclass(kind):
        return _section(kind)
    return {
        str: _before(_as_written, core.str_schema(strict=True)),
        bool: _before(_typed, core.bool_schema(strict=True)),
        int: _before(_typed, core.int_schema(strict=True, ge=0)),
        float: _before(_number, core.float_schema(strict=True, ge=0, allow_inf_nan=False)),
    }[kind]


def _section(kind: Any) -> CoreSchema:
    hints = get_type_hints(kind)
    keys = {
        f.name: core.typed_dict_field(
            schema(hints[f.name]), required=f.default is f.default_factory is MISSING
        )
        for f in fields(kind)
    }
    mapping = core.typed_dict_schema(keys, extra_behavior="forbid")
    given = _before(partial(_without_nulls, keys), mapping)
    return _after(lambda values: checks.checked(kind(**values)), given)


def _mistake(root: Any, error: ErrorDetails) -> MistakeError:
    """Put one of pydantic's errors in the words of the config."""
    place, cause = error["loc"], error.get("ctx", {}).get("error")
    if isinstance(cause, MistakeError):
        return MistakeError((*place, *cause.place), str(cause))
    if error["type"] == "missing":
        return MistakeError(place[:-1], f"{_name(place[:-1])} needs the key '{place[-1]}'.")
    if error["type"] == "extra_forbidden":
        key, keys = str(place[-1]), get_type_hints(_type_at(root, place[:-1]))
        hint = did_you_mean(key, keys) or f" The keys there are {', '.join(keys)}."
        return MistakeError(place, f"unknown key '{key}' in {_name(place[:-1])}.{hint}")
    kind = _type_at(root, place)
    if get_origin(kind) is Literal:
        choices, given = get_args(kind), str(error["input"])
        rest = f"one of {', '.join(choices)}, not '{given}'.{did_you_mean(given, choices)}"
    elif is_dataclass(kind) and not cause and not hasattr(kind, "from_text"):
        rest = f"a mapping of keys to values. The keys there are {', '.join(get_type_hints(kind))}."
    else:
        rest = f"{cause or _EXPECTED.get(kind, 'a mapping of keys to values')}."
    return MistakeError(place, f"{_name(place)} must be {rest}")


def _name(place: Place) -> str:
    return ".".join(map(str, place)) or "the config"


def _type_at(kind: Any, place: Place) -> Any:
    for step in place:
        if is_dataclass(kind):
            kind = get_type_hints(kind)[str(step)]
        else:
            kind = get_args(kind)[1 if get_origin(kind) is dict else 0]
        kind = _without_none(kind)
    return kind


def _without_none(kind: Any) -> Any:
    """`X` for `X | None`."""
    if get_origin(kind) in (Union, UnionType):
        [kind] = (inner for inner in get_args(kind) if inner is not NoneType)
    return kind


def _as_written(value: Any) -> Any:
    return str(value) if isinstance(value, Scalar) else value


def _typed(value: Any) -> Any:
    """The value as YAML reads it, where `no` is false and `007` is a number."""
    if isinstance(value, dict):
        return {key: _typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_typed(inner) for inner in value]
    return value.typed if isinstance(value, Scalar) else value


def _number(value: Any) -> Any:
    """PyYAML takes `1e-6` for text, since it has no decimal point."""
    try:
        return float(value) if isinstance(value, Scalar) else value
    except ValueError:
        return value.typed


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _without_nulls(known: dict[str, Any], section: Any) -> Any:
    """A key with no value takes its default. An unknown one stays, to be refused."""
    if not isinstance(section, dict):
        return section
    return {key: value for key, value in section.items() if value is not None or key not in known}


def _nulls_as_empty(named: Any) -> Any:
    """An entry may be a name alone."""
    if not isinstance(named, dict):
        return named
    return {name: {} if value is None else value for name, value in named.items()}
