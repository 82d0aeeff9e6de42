"""Which of a block's examples are shown, and which share a line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from binoc_vcs.sdk import CELLS, Block, Example

_BLOCKS_OF_A_TABLE = 4
"""One table may show an instance of a cause, and its added, removed and changed rows."""
_ROOM = 3
"""An item with more blocks, such as a document of several tables, has the room of this many."""


def lines(block: Block) -> list[Sequence[Example]]:
    """The examples by line: the changed cells of one row together, and any other alone."""
    if block.kind != CELLS:
        return [[example] for example in block.examples]
    rows: dict[object, list[Example]] = {}
    for number, example in enumerate(block.examples):
        key, row = example.locator.get("key"), example.locator.get("row", number)
        rows.setdefault((str(key) if key else row, example.locator.get("item")), []).append(example)
    return list(rows.values())


def fitted(blocks: Sequence[Block], most: int) -> list[Block]:
    """One item's blocks, each cut to `most` lines, or to fewer if there are many blocks."""
    share = most if len(blocks) <= _BLOCKS_OF_A_TABLE else max(1, most * _ROOM // len(blocks))
    return [trimmed(block, share) for block in blocks if most]


def trimmed(block: Block, most: int) -> Block:
    """A block cut to `most` lines. A last line is kept rather than counted as left out."""
    every = lines(block)
    if len(every) == most + 1 and block.total_count == len(block.examples):
        return block
    return replace(block, examples=tuple(example for line in every[:most] for example in line))
