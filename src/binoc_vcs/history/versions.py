"""Version numbers: how they are spelled, which is later, and the step that a change suggests."""

import re

from binoc_vcs.changeset.model import Changeset
from binoc_vcs.changeset.weight import breakages
from binoc_vcs.sdk import words

_MAX_REASONS = 3
_GROWING = words.tags("row-addition", "row-removal", "column-addition")
_PREFIX = re.compile(r"^(?:[a-z][\w.-]*?[-_/@])??v?(?=\d)")
_NUMBER = re.compile(r"(\d+(?:[.-]\d+)*)(\D.*)?")
_FIRST_YEAR = 1000
"""A version that starts with this number or a greater one is a date."""


def bare_version(name: str) -> str:
    """What `v1.2`, `1.2`, `1.2.0` and `data-1.2` have in common."""
    return re.sub(r"^(\d+\.\d+)\.0$", r"\1", _PREFIX.sub("", name.lower()))


def is_later(version: str, other: str) -> bool:
    """Whether both are bare versions of one scheme, and the first is the higher."""
    ours, theirs = _rank(version), _rank(other)
    return bool(ours and theirs and ours[0] == theirs[0] and ours > theirs)


def _rank(version: str) -> tuple[bool, list[int], bool, str] | None:
    """Whether it is a date, its numbers, and then its suffix: `1.2-rc1` comes before `1.2`."""
    if not (found := _NUMBER.fullmatch(version)):
        return None
    numbers = [int(number) for number in re.split(r"[.-]", found[1])]
    return numbers[0] >= _FIRST_YEAR, numbers, not found[2], found[2] or ""


def suggested_step(changeset: Changeset) -> str:
    """Major, minor or patch, and why."""
    nodes = list(changeset.root.told())
    if reasons := dict.fromkeys(reason for node in nodes for reason in breakages(node)):
        return f"major, as {words.series(list(reasons)[:_MAX_REASONS])}"
    if any(node.action in ("add", "copy") or node.tags & _GROWING for node in nodes):
        return "minor, as there are new files or columns, or rows came or went"
    return "patch, as no file, column or row came or went"
