"""Say what a page does not hold of a file's change, why, and which commands give it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.renderers.html import counts
from binoc_vcs.renderers.html.grid import RowGrid
from binoc_vcs.sdk import Block
from binoc_vcs.sdk.previews import Extraction, NoPreview

_REASONS = {
    NoPreview.WITHHELD: ", as history.values keeps these values out of the record",
    NoPreview.NOT_AT_HAND: ", as the data was not at hand when the page was made",
    NoPreview.UNREADABLE: ", as the data could not be read again",
    NoPreview.DIFFERS: ", as the data or the config has changed since the comparison",
    NoPreview.NO_ROOM: "; --max-rows makes room for more",
}
_ASPECTS = "rows_added", "rows_removed", "cells_changed", "columns_added", "columns_removed"
_DOCUMENTS = "binoc.write.document"
"""This writer gives the rows of all the tables in a document under one aspect."""


class Omission(NamedTuple):
    said: str
    commands: Sequence[str]


def of_rows(
    node: DiffNode, grids: Sequence[RowGrid], why: NoPreview, how: Extraction
) -> Omission | None:
    tables = counts.tables(node).values()
    total, held = sum(map(counts.changed_rows, tables)), sum(grid.held for grid in grids)
    touched, rows = sum(map(counts.touched_rows, tables)), sum(len(grid.rows) for grid in grids)
    if 0 < held < total:
        said = f"This page holds {held:,} of the {total:,} changed rows"
    elif held < total:
        subject = "changed row is" if total == 1 else f"{total:,} changed rows are"
        said = f"The {subject} not listed here"
    elif rows < touched and "binoc.reshaped" not in node.tags:
        said = f"This page shows the columns that came or went in {rows:,} of {touched:,} rows"
    else:
        return None
    aspects = [aspect for aspect in _ASPECTS if any(table[aspect] for table in tables)]
    if node.comparator == _DOCUMENTS:
        aspects = ["fields_changed"]
    return Omission(f"{said}{_REASONS.get(why, '')}.", list(_commands(node, aspects, how)))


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
