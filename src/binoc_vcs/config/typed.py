"""Build the config's dataclasses from plain data, and describe them as JSON Schema."""

from __future__ import annotations

from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from binoc_vcs.sdk.words import did_you_mean

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""


class MistakeError(Exception):
    def __init__(self, place: Place, message: str) -> None:
        super().__init__(message)
        self.place = place


class Scalar(str):
    """A YAML scalar as written, so that a column called `no` or `007` keeps its name."""

    typed: Any


def build(kind: Any, value: Any, place: Place = ()) -> Any:
    kind, name = _required(kind), ".".join(map(str, place)) or "the config"
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return _plain(value)
    if is_dataclass(kind) or origin is dict:
        if not isinstance(value, dict):
            raise MistakeError(place, f"{name} must be a mapping of keys to values.")
        if origin is dict:
            return {
                str(k): build(arguments[1], _or_empty(v, arguments[1]), (*place, k))
                for k, v in value.items()
            }
        return _record(kind, value, place, name)
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(build(arguments[0], item, (*place, n)) for n, item in enumerate(items))
    if origin is Literal:
        if value not in arguments:
            choices = ", ".join(arguments)
            hint = did_you_mean(str(value), arguments)
            raise MistakeError(place, f"{name} must be one of {choices}, not '{value}'.{hint}")
        return str(value)
    given: Any = str(value) if kind is str and isinstance(value, str) else _plain(value)
    if type(given) is not kind or (kind is int and given < 0):
        expected = {str: "text", bool: "true or false", int: "a whole number, 0 or more"}[kind]
        raise MistakeError(place, f"{name} must be {expected}.")
    return given


def schema(kind: Any) -> dict[str, Any]:
    kind = _required(kind)
    origin, arguments = get_origin(kind), get_args(kind)
    if is_dataclass(kind):
        return {
            "type": "object",
            "properties": {key: schema(inner) for key, inner in get_type_hints(kind).items()},
            "required": _mandatory(kind),
            "additionalProperties": False,
        }
    if origin is dict:
        return {"type": "object", "additionalProperties": schema(arguments[1])}
    if origin is tuple:
        return {"anyOf": [{"type": "array", "items": schema(arguments[0])}, schema(arguments[0])]}
    if origin is Literal:
        return {"enum": list(arguments)}
    return {} if kind is Any else {"type": {str: "string", bool: "boolean", int: "integer"}[kind]}


def _record(kind: Any, value: dict[str, Any], place: Place, name: str) -> Any:
    hints = get_type_hints(kind)
    for key in value:
        if key not in hints:
            hint = did_you_mean(key, hints) or f" The keys there are {', '.join(hints)}."
            raise MistakeError((*place, key), f"unknown key '{key}' in {name}.{hint}")
    for key in _mandatory(kind):
        if value.get(key) is None:
            raise MistakeError(place, f"{name} needs the key '{key}'.")
    return kind(**{k: build(hints[k], v, (*place, k)) for k, v in value.items() if v is not None})


def _or_empty(value: Any, kind: Any) -> Any:
    return {} if value is None and kind is not Any else value


def _mandatory(kind: Any) -> list[str]:
    return [f.name for f in fields(kind) if f.default is f.default_factory is MISSING]


def _required(kind: Any) -> Any:
    """`X` for `X | None`."""
    if get_origin(kind) in (Union, UnionType):
        return next(inner for inner in get_args(kind) if inner is not NoneType)
    return kind


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner) for inner in value]
    return value.typed if isinstance(value, Scalar) else value
