"""The words for examples and paths, which every kind of Markdown report shares."""

from __future__ import annotations

import re
from collections.abc import Sequence

from binoc_vcs.renderers.examples import place, versions
from binoc_vcs.sdk import CELLS, ROWS, Block, Example, words

_ROW_CHARS = 160


def bold(path: str) -> str:
    """In Markdown. A space beside the asterisks would undo the emphasis."""
    return f"**{re.sub(r' $', '&#x20;', words.markdown(path))}**"


def line(block: Block, examples: Sequence[Example], limit: int) -> str:
    if block.kind == ROWS:
        return row(examples[0], limit)
    where = place(examples[0])
    if block.kind == CELLS:
        return f"{where}: {'; '.join(cell(example, limit) for example in examples)}"
    before, after = map(value, versions(examples[0], limit))
    if before and after:
        change = f"{before} → {after}"
    else:
        change = f"added {after}" if after else f"removed {before}"
    return f"{where}: {change}" if where else change


def cell(example: Example, limit: int) -> str:
    if change := example.fields.get("change"):
        return str(change)
    before, after = map(value, versions(example, limit))
    return f"{example.locator.get('column', '')} {before or 'missing'} → {after or 'missing'}"


def row(example: Example, limit: int, link: str = ": ") -> str:
    """Its name, and as many cells as a line can bear."""
    cells: list[str] = []
    for column, value in example.fields.items():
        cell = f"{column} {words.shown(str(value), limit // 2)}"
        if cells and sum(map(len, cells)) + len(cell) > _ROW_CHARS:
            cells.append("…")
            break
        cells.append(cell)
    name = example.after or example.before or ""
    return f"{name}{link}{', '.join(cells)}" if cells else name


def value(text: str | None) -> str | None:
    return None if text is None else words.shown(text, len(text))
