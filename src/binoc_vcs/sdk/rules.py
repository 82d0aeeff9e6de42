"""The six rule families, and what the engine lets them see."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from binoc_vcs.changeset.model import Claim, Diagnostic, DiffNode, Side
from binoc_vcs.sdk.items import Item, Kind
from binoc_vcs.sdk.values import Artifact, Edit, Explanation, Hints, Link, Node, Pair

FAMILIES = ("expand", "parse", "pair", "write", "compact", "annotate")
Extracted = Iterable[bytes | Sequence[str | None]]
"""Bytes to pass on as they are, or rows to write as CSV."""


@dataclass(frozen=True, kw_only=True)
class Descriptor:
    """The cheap facts by which the engine picks a rule."""

    name: str
    suffixes: tuple[str, ...] = ()
    """Expand, parse: lower-case endings of the item's name. None given means any name."""
    kinds: tuple[Kind, ...] = ("file",)
    """Expand, parse: the kinds of item."""
    formats: tuple[str, ...] = ()
    """Parse: the artifact formats it publishes. Write: those that each side must have."""
    data: bool = False
    """Expand, parse: every item that the selectors match is a data file."""
    opens: bool = False
    """Parse: its artifact has parts, which become children."""
    sidecars: tuple[str, ...] = ()
    """Parse: the endings of the files that are read along with the item.

    One that starts with a dot replaces the item's extension, and any other follows its whole name.
    """
    emits: tuple[str, ...] = ()
    """Pair: every evidence string that its links may carry."""
    waits: bool = False
    """Pair: runs only when nothing is left to expand, so that it sees every candidate."""
    sees_beneath_settled: bool = False
    """Pair: may list the children of a settled node, and those that are unchanged."""
    additive: bool = False
    """Write: adds its edits to those of the writer that won, even if the content is equal."""
    aspects: tuple[str, ...] = ()
    """Write, compact: what its `extract` method offers."""


class Context(Protocol):
    """The run, as a rule sees it."""

    @property
    def new_side_only(self) -> bool:
        """Whether a policy should judge the new side alone, as `check` asks."""

    def dataset(self, side: Side = "to") -> Any:
        """The `dataset` section of the config that governs a side."""

    def options(self, rule: str) -> Mapping[str, Any]:
        """What `rules.options` holds for a rule."""

    def shows_values(self, pair: Pair) -> bool:
        """Whether edits, blocks and diagnostics may quote the pair's data."""

    def artifact(self, node: Node, format: str) -> Artifact | None:
        """Parse a node, once. Raises what the parser raised."""

    def expand(self, node: Node) -> Sequence[Item] | None:
        """The items that a node holds, or None for a leaf. Raises what the expander raised."""


class Browser(Context, Protocol):
    """Whole snapshots, with what did not change. Each call costs what it lists or reads."""

    def root(self, side: Side) -> Node: ...

    def parent(self, node: Node) -> Node | None: ...

    def contents(self, node: Node) -> Sequence[Node] | None:
        """All the children in the dataset's scope. None for a leaf, or if they cannot be listed."""

    def find(self, side: Side, path: str) -> Node | None:
        """The node at a logical path. Only the folders and files that lead to it are opened."""

    def with_data(self, nodes: Sequence[Node], *, fetch: bool = False) -> Sequence[Node]:
        """Some of those, ready to be read: an unchanged file may still be a pointer, or filtered.

        With `fetch`, what is missing is downloaded if the user asked for downloads.
        """


class View(Browser, Protocol):
    """The two side trees and their links so far."""

    @property
    def turn(self) -> int:
        """How often this rule has run before."""

    def unpaired(self, side: Side) -> Sequence[Node]:
        """The nodes found so far that have no link, parents first."""

    def links(self) -> Sequence[Link]: ...

    def link(self, node: Node) -> Link | None:
        """The first link of a node."""

    def children(self, node: Node) -> Sequence[Node] | None:
        """Expand a node. None for a leaf, and for a settled node unless the rule may see in."""

    def gather(self, whole: Node, files: Iterable[Node]) -> None:
        """Let one new node stand for a set of files. Later rules pair it, and not them."""

    def is_gathered(self, node: Node) -> bool: ...

    def report(self, diagnostic: Diagnostic, nodes: Iterable[Node], tags: Iterable[str]) -> None:
        """Attach a diagnostic and tags to whatever these nodes become."""


class Rule(Protocol):
    @property
    def descriptor(self) -> Descriptor: ...


class ExpandRule(Rule, Protocol):
    def expand(self, node: Node, context: Context) -> Sequence[Item] | None: ...


class ParseRule(Rule, Protocol):
    def parse(self, node: Node, context: Context) -> Artifact | None: ...


class PairRule(Rule, Protocol):
    def pair(self, view: View) -> Iterable[Link] | None:
        """Propose links. Each one that is yielded takes effect at once."""


@runtime_checkable
class Gatherer(Rule, Protocol):
    def enclosing(self, side: Side, path: str, browser: Browser) -> Node | None:
        """Of a pair rule that gathers files: the set that a path names or belongs to."""


class Writer(Rule, Protocol):
    def write(self, pair: Pair, context: Context) -> Explanation | None: ...


@runtime_checkable
class LinkCompaction(Rule, Protocol):
    def compact(self, edits: Sequence[Edit]) -> Sequence[Edit] | None:
        """Restate one pair's edits. The engine keeps the result only if it is shorter."""


@runtime_checkable
class RunCompaction(Rule, Protocol):
    def claim(
        self, explanations: Mapping[str, Explanation]
    ) -> Iterable[tuple[Claim, Mapping[str, Sequence[Edit]]]] | None:
        """Propose claims, each with the edits that it covers, by path."""


@runtime_checkable
class Review(Rule, Protocol):
    def review(
        self, explained: Sequence[tuple[Pair, Explanation]], view: View
    ) -> Iterable[tuple[Pair, Explanation]] | None:
        """Restate some pairs in the light of the others, or of data that did not change."""


class Annotator(Rule, Protocol):
    def annotate(self, node: DiffNode) -> Hints | None: ...


@runtime_checkable
class Extractor(Rule, Protocol):
    def extract(self, pair: Pair, aspect: str, context: Context) -> Extracted | None: ...


@dataclass(frozen=True, kw_only=True)
class Pack:
    """Rules that ship together, each family in its default order."""

    name: str
    version: str
    expand: Sequence[ExpandRule] = ()
    parse: Sequence[ParseRule] = ()
    pair: Sequence[PairRule] = ()
    write: Sequence[Writer] = ()
    compact: Sequence[LinkCompaction | Review | RunCompaction] = ()
    annotate: Sequence[Annotator] = ()


def lint(pack: Pack) -> list[str]:
    """The mistakes in a pack's descriptors."""
    rules = [(family, rule) for family in FAMILIES for rule in getattr(pack, family)]
    names = Counter(rule.descriptor.name for _, rule in rules)
    faults = [f"{name}: two rules have this name" for name, count in names.items() if count > 1]
    for family, rule in rules:
        d: Descriptor = rule.descriptor
        checks = {
            "its name needs a namespace, as in 'mypack.rule'": "." not in d.name,
            "suffixes must be lower case": any(s != s.lower() for s in d.suffixes),
            "a parser must declare its formats": family == "parse" and not d.formats,
            "a pair rule must declare its evidence": family == "pair" and not d.emits,
            "evidence is empty or declared twice": len(set(d.emits) - {""}) != len(d.emits),
            "it offers aspects but has no extract": d.aspects and not hasattr(rule, "extract"),
        }
        faults += [f"{d.name}: {message}" for message, failed in checks.items() if failed]
    return faults
