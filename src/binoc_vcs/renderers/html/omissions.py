"""Say what a page does not hold of a file's change, why, and which commands give it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.renderers.html import counts
from binoc_vcs.sdk import Block, words
from binoc_vcs.sdk.previews import Extraction, NoPreview

_REASONS = {
    NoPreview.WITHHELD: ", as history.values keeps these values out of the record",
    NoPreview.NOT_AT_HAND: ", as the data was not at hand when the page was made",
    NoPreview.UNREADABLE: ", as the data could not be read again",
    NoPreview.DIFFERS: ", as the data or the config has changed since the comparison",
    NoPreview.NO_ROOM: "; --max-rows makes room for more",
}
_ASPECTS = "rows_added", "rows_removed", "cells_changed"


class Omission(NamedTuple):
    said: str
    commands: Sequence[str]


def of_rows(node: DiffNode, held: int, why: NoPreview, how: Extraction) -> Omission | None:
    """`held` rows of a node's tables are in the page."""
    tables = counts.tables(node).values()
    total = sum(map(counts.changed_rows, tables))
    if held >= total:
        return None
    rows = words.count(total, "changed row")
    said = f"This page holds {held:,} of the {rows}" if held else f"The {rows} are not listed here"
    said = said if total > 1 else "The changed row is not listed here"
    said += _REASONS.get(why, "") + "."
    aspects = [aspect for aspect in _ASPECTS if any(table[aspect] for table in tables)]
    if node.item_type != "tabular" and ("tables" in node.details or "fields" in node.details):
        aspects = ["fields_changed"]
    return Omission(said, list(_commands(node, aspects, how)))


def of_examples(node: DiffNode, blocks: Sequence[Block], how: Extraction) -> Omission | None:
    """For what is no table, such as the lines of a text."""
    if not (cut := [block for block in blocks if block.total_count > len(block.examples)]):
        return None
    aspects = dict.fromkeys(block.extract[0] for block in cut if block.extract)
    return Omission("This page holds only these examples.", list(_commands(node, [*aspects], how)))


def _commands(node: DiffNode, aspects: Sequence[str], how: Extraction) -> Iterator[str]:
    if how.preparation and aspects:
        yield shlex.join(how.preparation)
    path = f"./{node.path}" if node.path.startswith("-") else node.path
    for aspect in aspects:
        yield shlex.join(["git", "binoc", "extract", how.source, path, aspect, *how.options])
