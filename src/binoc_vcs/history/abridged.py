"""What a note keeps of a large changeset: every file and count, and the examples that matter."""

from __future__ import annotations

from dataclasses import replace

from binoc_vcs.changeset import common_parts, wire
from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.changeset.statements import FACTS_BLOCK
from binoc_vcs.changeset.tags import DAMAGE
from binoc_vcs.changeset.weight import breakages, weight

MAX_FILES = 50
"""The files whose examples a note keeps. That is more than a section of a changelog shows."""


def for_note(changeset: Changeset) -> wire.Json:
    """With many files, what they have in common is written once."""
    stored = wire.dump(abridged(changeset))
    if sum(not node.children for node in changeset.root.walk()) > MAX_FILES:
        common_parts.factor(stored)
    return stored


def abridged(changeset: Changeset) -> Changeset:
    """Examples stay for damage, then for breaking changes, then for the largest changes."""
    shown = [node for node in changeset.root.walk() if _has_examples(node)]
    if len(shown) <= MAX_FILES:
        return changeset
    samples = {claim.params.get("example") for claim in changeset.claims}
    shown.sort(key=lambda node: _rank(node, node.path in samples), reverse=True)
    cut = {id(node) for node in shown[MAX_FILES:]}

    def visit(node: DiffNode) -> DiffNode:
        kept = _without_examples(node) if id(node) in cut else node
        return replace(kept, children=tuple(map(visit, node.children)))

    return replace(changeset, root=visit(changeset.root))


def _has_examples(node: DiffNode) -> bool:
    return any(block.examples and block.id != FACTS_BLOCK for block in node.detail_blocks)


def _rank(node: DiffNode, is_sample: bool) -> tuple[bool, bool, bool, int]:
    """A file that a claim speaks for comes last, unless it is the claim's own example."""
    told = is_sample or not (node.in_set or node.details.get("unclaimed") == "")
    return told, not node.tags.isdisjoint(DAMAGE), bool(breakages(node)), weight(node)


def _without_examples(node: DiffNode) -> DiffNode:
    """Each block keeps its count, and what `extract` needs to give its examples from the data."""
    blocks = (b if b.id == FACTS_BLOCK else replace(b, examples=()) for b in node.detail_blocks)
    details = {name: value for name, value in node.details.items() if name != "more_examples"}
    return replace(node, detail_blocks=tuple(blocks), details=details)
