"""The single edits of a node, each with its words, for those who sort or select them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field, replace
from typing import Any

from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.frozen import frozen

FACTS_BLOCK = "facts"
"""The id of the block that has the sentences beneath a node's summary."""


@frozen
class Statement:
    """An edit as a changeset stores it."""

    text: str
    verb: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    tags: frozenset[str] = frozenset()
    headline: bool = True
    claimed: bool = False


def statements(node: DiffNode) -> list[Statement]:
    """Where a changeset keeps no sentence for each edit, the whole summary is one statement.

    The first statement also gets those tags of the node that no edit has.
    """
    edits, sentences = node.details.get("edits", ()), node.details.get("sentences", ())
    if sentences and len(sentences) == len(edits):
        found = [_statement(*both) for both in zip(edits, sentences, strict=True)]
    else:
        [only] = edits if len(edits) == 1 else [{}]
        facts = (e for b in node.detail_blocks if b.id == FACTS_BLOCK for e in b.examples)
        found = [_statement(only, {"text": node.summary})]
        found += (Statement(fact.after or "", headline=False) for fact in facts)
    loose = node.tags.difference(*(statement.tags for statement in found))
    return [replace(found[0], tags=found[0].tags | loose), *found[1:]]


def only_modes(changeset: Changeset) -> bool:
    """Whether files became executable, or ceased to be, and nothing else changed."""
    told = [node for node in changeset.root.walk() if node.summary or not node.children]
    return changeset.complete and all(
        node.action == "modify" and [said.verb for said in statements(node)] == ["file.mode"]
        for node in told
    )


def _statement(edit: Mapping[str, Any], sentence: Mapping[str, Any]) -> Statement:
    return Statement(
        sentence["text"],
        edit.get("verb", ""),
        edit.get("params", {}),
        frozenset(sentence.get("tags", ())),
        sentence.get("headline", True),
        sentence.get("claimed", False),
    )
