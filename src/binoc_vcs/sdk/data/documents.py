"""The values of a document, whatever its format."""

from __future__ import annotations

import json
import re
from decimal import Decimal, InvalidOperation
from typing import Any

from binoc_vcs.sdk.data.artifacts import bytes_cell
from binoc_vcs.sdk.items import TooLargeError

MAX_DEPTH = 100
TOO_DEEP = f"it is nested over {MAX_DEPTH} levels deep"
_NESTED = re.compile(r"\b(?:(?:List|Array|Struct|Map)\(|(?:list|object)\b)")
_string = json.JSONEncoder(ensure_ascii=False).encode


class Number:
    """A number as written, so that no digit is lost. 1.0 and 1.00 are equal."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number) and (self.text == other.text or self.value == other.value)

    def __hash__(self) -> int:
        return hash(self.value)

    @property
    def value(self) -> str:
        try:
            sign, digits, exponent = Decimal(self.text).as_tuple()
            if not isinstance(exponent, int):  # NaN or an infinity, which has no digits
                return f"{'-' * sign}{exponent}"
            kept = "".join(map(str, digits)).rstrip("0")
            return f"{'-' * sign}{kept}e{exponent + len(digits) - len(kept)}" if kept else "0"
        except (InvalidOperation, ValueError):
            return self.text.lower()


class Element(dict[str, Any]):
    """An XML element: attributes, text, and a list of children for each tag."""

    order: list[str]
    """The children's tags as they stand."""


def canonical(value: Any, *, by_value: bool = False, in_order: bool = False) -> str:
    """Compact JSON, with sorted keys unless `in_order`. `by_value` spells equal numbers alike."""
    if isinstance(value, dict):
        fields = [
            f"{_string(str(key))}: {canonical(value[key], by_value=by_value, in_order=in_order)}"
            for key in (value if in_order else sorted(value, key=str))
        ]
        order = value.order if by_value and isinstance(value, Element) else []
        return "{" + ", ".join([*fields, *order]) + "}"
    if isinstance(value, list):
        items = (canonical(inner, by_value=by_value, in_order=in_order) for inner in value)
        return "[" + ", ".join(items) + "]"
    if isinstance(value, Number):
        return value.value if by_value else value.text
    if isinstance(value, bytes):
        return _string(bytes_cell(value))
    return _string(value if isinstance(value, str | int | float | None) else str(value))


def plain(value: Any) -> Any:
    """A value with its XML elements made simple: one that is only text is its text, and a lone
    child stands without its list.
    """
    if not isinstance(value, Element):
        return [plain(item) for item in value] if isinstance(value, list) else value
    if value.keys() - {"@xmlns"} <= {"#text"}:
        return value.get("#text", "")
    lone = {
        tag: inner[0] for tag, inner in value.items() if isinstance(inner, list) and len(inner) == 1
    }
    return {name: plain(inner) for name, inner in (value | lone).items()}


def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key given twice is numbered, so that neither value is hidden."""
    found = dict(pairs)
    if len(found) == len(pairs):
        return found
    found = {}
    for key, value in pairs:
        unique, number = key, 1
        while unique in found:
            number += 1
            unique = f"{key}_{number}"
        found[unique] = value
    return found


loads = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=Number, object_pairs_hook=mapping
).decode
"""Parse JSON without losing a digit or a repeated key."""


def value_of(cell: str | None) -> Any:
    """The list or object that a cell spells, or else the cell."""
    try:
        return loads(cell) if cell and cell[0] in "[{" else cell
    except (ValueError, RecursionError):
        return cell


def is_nested(type_name: str) -> bool:
    """Whether the cells of a type in `Table.types` may be lists or objects."""
    return bool(_NESTED.search(type_name))


def check_depth(value: Any) -> Any:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = (
            inner.values() if isinstance(inner, dict) else inner
            for inner in level
            if isinstance(inner, dict | list)
        )
        level = [item for items in nested for item in items if isinstance(item, dict | list)]
        if not level:
            return value
    raise TooLargeError(TOO_DEEP)
