"""Find where the types of a nested column differ, so that a field is told by its path."""

from __future__ import annotations

import re
from ast import literal_eval
from collections.abc import Iterator
from typing import NamedTuple

_STRUCT, _LIST = (
    re.compile(r"Struct\(\{(.*)\}\)", re.DOTALL),
    re.compile(r"List\((.*)\)", re.DOTALL),
)
_NAME = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"({_NAME}): |[()]")


class TypeChange(NamedTuple):
    path: str
    old: str | None
    """None if the old type has no such field."""
    new: str | None


def changes(path: str, old: str | None, new: str | None) -> Iterator[TypeChange]:
    """The innermost differences between two names in `Table.types`."""
    ours, theirs = _parts(old or ""), _parts(new or "")
    if ours and theirs and ("[]" in ours) == ("[]" in theirs) and ours != theirs:
        for step in ours | theirs:
            yield from changes(path + step, ours.get(step), theirs.get(step))
    elif old != new:
        yield TypeChange(path, old, new)


def _parts(name: str) -> dict[str, str]:
    """The types inside a struct or a list of structs, by the step that leads to each."""
    if (found := _LIST.fullmatch(name)) and "Struct" in name:
        return {"[]": found[1]} if _fields(found[1]) is not None else {}
    return ((found := _STRUCT.fullmatch(name)) and _fields(found[1])) or {}


def _fields(text: str) -> dict[str, str] | None:
    """Split "'a': Int64, 'b': …". None if a bracket closes too early, as it does in a union."""
    depth, names = 0, []
    for token in _TOKEN.finditer(text):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth < 0:
            return None
        if token[1] and not depth:
            names.append(token)
    ends = [token.start() - len(", ") for token in names[1:]] + [len(text)]
    return {
        f".{literal_eval(token[1])}": text[token.end() : end]
        for token, end in zip(names, ends, strict=False)
    }
