"""Keep the report on a file of many variables short."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from binoc_vcs.sdk import Edit, words

MAX_NAMES = 4
_MAX_FACTS = 8
"""So many sentences of one kind stand beneath the summary. The rest are counted."""
_MAX_HEADLINES = 3
"""More edits of one kind than this are one phrase in the summary."""


def names(found: Sequence[str]) -> str:
    return words.series(map(words.quote, found), MAX_NAMES)


def of(preposition: str, found: Sequence[str]) -> str:
    """A phrase to append, such as " in 'x' and 'y'". The array of an npy file needs none."""
    return f" {preposition} {names(found)}" if any(found) else ""


def beneath(edits: Sequence[Edit]) -> list[Edit]:
    """The edits as sentences beneath the summary."""
    kept = list(edits if len(edits) <= _MAX_FACTS + 1 else edits[:_MAX_FACTS])
    if rest := edits[len(kept) :]:
        tags = frozenset[str]().union(*(edit.tags for edit in rest))
        kept.append(Edit("array.more", f"and {len(rest):,} more", {"count": len(rest)}, tags))
    return [replace(edit, headline=False) for edit in kept]


def bounded(edits: Sequence[Edit], phrase: str) -> list[Edit]:
    """The edits, or if they are many, a phrase with them beneath it."""
    if sum(edit.headline for edit in edits) <= _MAX_HEADLINES:
        return list(edits)
    headlines = [edit for edit in edits if edit.headline]
    return [Edit("array.several", phrase, {"verb": edits[0].verb}), *beneath(headlines)]
