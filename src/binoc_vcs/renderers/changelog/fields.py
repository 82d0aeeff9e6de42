"""The changed values of a table, sorted by their field."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.frozen import frozen
from binoc_vcs.sdk import Example


@frozen
class FieldNews:
    """What befell one field in one way: its values were changed, filled, added and so on."""

    path: str
    action: str
    count: int
    examples: Sequence[Example]
    partial: bool = False
    """Whether these may be only some of its changes, so that they are told row by row."""

    @property
    def key(self) -> tuple[str, str]:
        return self.path, self.action

    def beyond(self, others: Sequence[FieldNews]) -> FieldNews | None:
        """These changes without those that another table has too, or None if nothing is left."""
        known = {identity(example) for other in others for example in other.examples}
        own = [example for example in self.examples if identity(example) not in known]
        if self.count == len(self.examples):
            return replace(self, count=len(own), examples=own, partial=True) if own else None
        as_many = any((other.key, other.count) == (self.key, self.count) for other in others)
        return None if as_many and not own else replace(self, examples=own or self.examples)


def of(node: DiffNode) -> list[FieldNews]:
    """From the longer list of examples if the node has one, and else from its block."""
    if listed := is_listed(node) and node.details["more_examples"]["fields"]:
        return [
            FieldNews(f["field"], f["action"], f["count"], [Example(**e) for e in f["examples"]])
            for f in listed
        ]
    found: dict[tuple[str, str], list[Example]] = {}
    for block in node.detail_blocks:
        for example in block.examples if block.id == "cells_changed" else ():
            key = str(example.locator.get("column", "")), "changed"
            found.setdefault(key, []).append(example)
    return [FieldNews(*key, len(some), some, partial=True) for key, some in found.items()]


def is_listed(node: DiffNode) -> bool:
    """Whether the node counts the changes of every field."""
    return "table" in node.details and "fields" in node.details.get("more_examples", {})


def identity(example: Example) -> object:
    """What is equal for one change in two files, though each may name the row in its own way."""
    row = example.locator.get("key") or example.locator.get("row")
    return str(row), example.locator.get("column"), example.before, example.after
