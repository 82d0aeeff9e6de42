"""Lists that hold only numbers, such as an embedding, a box or the outline of a shape."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from binoc_vcs.sdk.data.documents import Number

SHORT = 8
"""A list of up to this many numbers is read at a glance, so it is shown whole."""
_NUMBER = re.compile(r"-?[0-9][0-9.eE+-]*")
_ARRAY = re.compile(r"\[[][0-9.eE+, -]*")


def are_versions(old: Sequence[Any], new: Sequence[Any]) -> bool:
    """Whether two lists are versions of one vector or matrix, in which a number's place counts.

    A list of ids or a series that moved on has items that came and went instead.
    """
    if not (old and new and _only_numbers(old) and _only_numbers(new)):
        return False
    if isinstance(old[0], list) or isinstance(new[0], list):
        return True
    if min(len(old), len(new)) <= SHORT:
        return len(old) == len(new)
    before, after = (list(map(str, side)) for side in (old, new))
    if len(old) != len(new):  # an embedding by another model has another length
        fractional = any("." in number for number in before)
        return fractional and 2 * len(set(before) & set(after)) < min(len(old), len(new))
    moved = set(before) & set(after) - {a for a, b in zip(before, after, strict=True) if a == b}
    return 2 * len(moved) < len(old)


def in_step(old: str, new: str) -> tuple[list[str], list[str]] | None:
    """The numbers in two JSON texts, if both are arrays of numbers and have one shape."""
    if not (_ARRAY.fullmatch(old) and _ARRAY.fullmatch(new)):
        return None
    if old.count("[") == new.count("[") == 1:
        before, after = old[1:-1].split(", "), new[1:-1].split(", ")
        return (before, after) if len(before) == len(after) and before[0] and after[0] else None
    alike = _NUMBER.sub("0", old) == _NUMBER.sub("0", new)
    return (numbers_in(old), numbers_in(new)) if alike and numbers_in(old) else None


def numbers_in(text: str) -> list[str]:
    """The numbers of a JSON text that is an array of numbers. Any other text has none."""
    return _NUMBER.findall(text) if _ARRAY.fullmatch(text) else []


def _only_numbers(items: Sequence[Any]) -> bool:
    return all(
        isinstance(item, Number) or (isinstance(item, list) and _only_numbers(item))
        for item in items
    )
