"""What a comparison found, as a tree of nodes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from binoc_vcs import helpers

Side = Literal["from", "to"]


@dataclass(frozen=True)
class Source:
    """Where a node's item lies in one snapshot, and the evidence that paired it."""

    path: str
    side: Side
    evidence: str | None = None
    action: str | None = None


@dataclass(frozen=True)
class Diagnostic:
    """An `error` left something unread, a `warning` needs a look, a `suggestion` is a guess."""

    severity: Literal["error", "warning", "suggestion"]
    code: str
    message: str
    location: str | None = None


@dataclass(frozen=True)
class Example:
    """One instance of a change. `before` is None for an addition, `after` for a removal."""

    locator: Mapping[str, Any] = field(default_factory=dict)
    before: str | None = None
    after: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Block:
    """A few examples out of `total_count`, and the extract aspects that give them all."""

    id: str
    kind: str
    label: str = ""
    total_count: int = 0
    examples: tuple[Example, ...] = ()
    extract: tuple[str, ...] = ()


@dataclass(frozen=True)
class Claim:
    """A statement about several nodes at once, such as a split."""

    verb: str
    summary: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class DiffNode:
    """One changed item, or a container of changed items."""

    action: str
    item_type: str
    path: str
    sources: tuple[Source, ...] = ()
    summary: str = ""
    tags: frozenset[str] = frozenset()
    children: tuple[DiffNode, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    annotations: tuple[Mapping[str, Any], ...] = ()
    detail_blocks: tuple[Block, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    comparator: str | None = None
    transformed_by: tuple[str, ...] = ()

    def walk(self) -> Iterator[DiffNode]:
        """This node, then all beneath it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def told(self) -> Iterator[DiffNode]:
        """As `walk`, without the files of sets. What befell those must not be judged twice."""
        return (node for node in self.walk() if not node.in_set)

    @property
    def is_set(self) -> bool:
        """Whether this node stands for several files, as that of a sharded table does."""
        return "gathered" in self.details

    @property
    def in_set(self) -> bool:
        """Whether this is one file of a set, such as a shard, whose story the set's node tells."""
        return "set" in self.details


@dataclass(frozen=True)
class Changeset:
    """The difference between two snapshots."""

    from_snapshot: str
    to_snapshot: str
    root: DiffNode
    claims: tuple[Claim, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    metadata: Mapping[str, str] = field(default_factory=dict)

    @property
    def changed(self) -> bool:
        return self.root.action != "identical"

    @property
    def complete(self) -> bool:
        """Whether everything that changed could be read."""
        return not has_error(self.diagnostics)

    def _repr_html_(self) -> str:
        """The HTML report, which a notebook shows in place of the fields."""
        from html import escape

        page = escape(helpers.load("render")(self, "html"))
        return f'<iframe title="Changeset" srcdoc="{page}" width="100%" height="600"></iframe>'


NO_CHANGE = DiffNode("identical", "directory", "")


def has_error(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)
