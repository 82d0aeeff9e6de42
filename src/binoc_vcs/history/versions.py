"""The step in the version number that a change suggests."""

from binoc_vcs.changeset.model import Changeset
from binoc_vcs.sdk import words

_BREAKING = words.tags(
    "column-removal",
    "column-rename",
    "column-type-change",
    "table-emptied",
    "move",
    "container-reshape",
    "tabular_split",
    "tabular_merge",
    "path-change",
)
_GROWING = words.tags("row-addition", "row-removal", "column-addition")


def suggested_step(changeset: Changeset) -> str:
    """Major, minor or patch, and why."""
    nodes = list(changeset.root.told())
    if any(node.action == "remove" or node.tags & _BREAKING for node in nodes):
        return "major, as a file or column was removed, renamed, retyped or emptied"
    if any(node.action in ("add", "copy") or node.tags & _GROWING for node in nodes):
        return "minor, as there are new files or columns, or rows came or went"
    return "patch, as no file, column or row came or went"
