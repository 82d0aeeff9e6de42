"""Read a cell as the type that a Frictionless schema gives its column."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from typing import Any

from binoc_vcs.sdk.data.resources import SchemaField

_TRUE, _FALSE = ("true", "True", "TRUE", "1"), ("false", "False", "FALSE", "0")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,9})?|NaN|-?INF", re.ASCII | re.I)
_AROUND_NUMBER = re.compile(r"^[^\d.+-]*|\D*$")
_PATTERNS = {
    "year": r"-?\d{4}",
    "yearmonth": r"\d{4}-(0[1-9]|1[0-2])",
    "duration": r"-?P(?=.)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?",
}
_MOMENTS: dict[str, tuple[str, Callable[[str], object]]] = {
    "date": (r"\d{4}-\d\d-\d\d", date.fromisoformat),
    "time": (r"\d\d:\d\d:\d\d.*", time.fromisoformat),
    "datetime": (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*", datetime.fromisoformat),
}


def reader(field: SchemaField) -> Callable[[str], object]:
    """Gives a cell's value, or raises a ValueError. Text is any type that is not checked."""
    kind, options = field.type, field.options
    if kind in ("integer", "number"):
        return partial(_number, options, whole=kind == "integer")
    if kind == "boolean":
        return partial(_boolean, options)
    if kind in _MOMENTS:
        return partial(_moment, kind, (options.get("format") or "default").removeprefix("fmt:"))
    if kind in _PATTERNS:
        return partial(_matching, _PATTERNS[kind])
    if kind in ("object", "array"):
        return partial(_nested, dict if kind == "object" else list)
    return str


def _number(options: Mapping[str, Any], text: str, *, whole: bool) -> object:
    text = _AROUND_NUMBER.sub("", text) if options.get("bareNumber") is False else text.strip()
    if group := options.get("groupChar"):
        text = text.replace(group, "")
    if (mark := options.get("decimalChar") or ".") != ".":
        text = "" if "." in text else text.replace(mark, ".")
    return Decimal(_matching(r"[-+]?[0-9]+" if whole else _NUMBER, text))


def _boolean(options: Mapping[str, Any], text: str) -> bool:
    if text in (options.get("trueValues") or _TRUE):
        return True
    if text in (options.get("falseValues") or _FALSE):
        return False
    raise ValueError(text)


def _moment(kind: str, format: str, text: str) -> object:
    if format == "default":
        shape, parse = _MOMENTS[kind]
        return parse(_matching(shape, text))
    try:
        return datetime.strptime(text, format) if "%" in format else text
    except re.error:  # the format is at fault, and not the cell
        return text


def _matching(pattern: str | re.Pattern[str], text: str) -> str:
    if not re.fullmatch(pattern, text):
        raise ValueError(text)
    return text


def _nested(kind: type, text: str) -> str:
    try:
        value = json.loads(text)
    except RecursionError:
        return text
    if not isinstance(value, kind):
        raise ValueError(text)
    return json.dumps(value, sort_keys=True)
