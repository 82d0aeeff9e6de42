"""Which of a block's examples are shown, which share a line, and what each shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os.path import commonprefix

from binoc_vcs.sdk import CELLS, Block, Example, words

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


def place(example: Example) -> str:
    """Where an example lies, in words."""
    locator = example.locator
    if "at" in locator:
        return str(locator["at"])
    if name := example.fields.get("row"):
        return str(name)
    if isinstance(key := locator.get("key"), dict):
        return ", ".join(f"{column} {value}" for column, value in key.items())
    if isinstance(row := locator.get("row"), int):
        return f"row {row + 1:,}"
    return ", ".join(f"{name} {value}" for name, value in locator.items())


def versions(example: Example, limit: int) -> tuple[str | None, str | None]:
    before, after = words.focus_given(example.before, example.after, limit)
    return before and words.visible(before), after and words.visible(after)


def contrast(example: Example, limit: int) -> list[tuple[str, str, str]]:
    """Both versions, each as the shared start, the part that differs, and the shared end."""
    old, new = (
        "(missing)" if v is None else "(blank)" if not v else f"'{v}'" if v != v.strip() else v
        for v in versions(example, limit)
    )
    start = len(commonprefix([old, new]))
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))
    return [(v[:start], v[start : len(v) - end], v[len(v) - end :]) for v in (old, new)]
