"""The values that pass between the engine and its rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from binoc_vcs.changeset.model import Block, Diagnostic, Side
from binoc_vcs.sdk.items import Item

MAX_EXAMPLES = 20
"""How many examples a block stores, however large the change."""

# The kinds of detail block that every renderer draws.
CELLS = "binoc.tabular.cell_changes.v1"
"""Changed cells. Locator: `column`, with `key` or a 0-based `row`. `fields.row` names the row.

`fields.change` words a change that is not one value becoming another: "'a' added to tags".
"""
ROWS = "binoc.rows.v1"
"""Whole rows: `after` names an added row, `before` a removed one, and `fields` holds cells."""
VALUES = "binoc.values.v1"
"""Values that changed at a place, which the locator's `at` names: "line 3", "$.a[0]"."""
FACTS = "binoc.facts.v1"
"""Sentences that qualify the summary, each in `after`."""
NULL_SHOWN = "(null)"
"""In an example, a null. Renderers do not quote it."""


@dataclass(frozen=True, eq=False)
class Node:
    """An item at its place in one side tree."""

    item: Item
    side: Side
    path: str
    external: bool = False
    """Whether this item, or one that holds it, is kept by DVC or LFS."""
    like: Node | None = None
    """For a set of files, one of them. The config's settings for that file apply to the set."""


@dataclass(frozen=True)
class Artifact:
    """What a parser read from an item."""

    format: str
    producer: str
    value: Any
    data: bool = True
    """Whether this makes the item a data file, which notes and changelogs cover."""
    parts: Sequence[Item] = ()
    """Children, such as sheets. Only a parser whose descriptor says `opens` may give any."""


@dataclass(frozen=True)
class Link:
    """A pair rule's finding that two nodes are versions of one thing."""

    left: Node
    right: Node
    evidence: str
    identical: bool = False
    """The content is known to be equal."""
    settled: bool = False
    """Nothing at or beneath the link differs, so nothing there is read."""
    action: str | None = None
    """Overrides the action that the two places imply."""
    shared: bool = False
    """`left` may have other links, as the source of a copy or a split does."""
    path: str | None = None
    """Where to report the link, if not at the right node's path."""
    merged: tuple[Node, ...] = ()
    """Further left nodes that went into `right`."""
    tags: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Pair:
    """What a writer explains: a link, an addition (no `left`) or a removal (no `right`)."""

    path: str
    left: Node | None
    right: Node | None
    link: Link | None = None
    members: int | None = None
    """For a container, how many files it holds."""
    files: tuple[Pair, ...] = ()
    """For a set of files, the pairs of those that changed, and of the folders between."""
    set: Pair | None = None
    """For one of those, the pair of its set."""

    @property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(node for node in (self.left, self.right) if node)

    @property
    def node(self) -> Node:
        """The newest version."""
        return self.nodes[-1]


@dataclass(frozen=True)
class Edit:
    """One fact about a pair, with the words that state it."""

    verb: str
    summary: str
    params: Mapping[str, Any] = field(default_factory=dict)
    tags: frozenset[str] = frozenset()
    headline: bool = True
    """In the node's one-line summary, or else a sentence beneath it."""
    claimed: bool = False
    """A claim states this edit, so the node need not repeat it."""


@dataclass(frozen=True)
class Explanation:
    """A writer's account of one pair. Without edits, nothing changed."""

    item_type: str
    edits: tuple[Edit, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    blocks: tuple[Block, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    tags: frozenset[str] = frozenset()
    otherwise: tuple[Edit, ...] = ()
    """For a container: what to say if nothing inside it turns out to have changed."""
    files: tuple[Explanation | None, ...] = ()
    """For a set: an explanation for each of `Pair.files`, or None to leave one to other writers.

    Without any, the set is dropped and its files are explained one by one.
    """
    types: Mapping[str, str] = field(default_factory=dict)
    """For a table, its `Table.types`, by which claims compare its examples. It is not stored."""
    findings: Any = None
    """Whatever the writer wants to pass on to a `Review`. It must pickle, and is not stored."""


@dataclass(frozen=True)
class Hints:
    """An annotator's adjustments to a node."""

    action: str | None = None
    item_type: str | None = None
    tags: frozenset[str] = frozenset()
