"""A card for each entry of an outline, holding a card for each file that the entry stands for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.changeset.tags import DAMAGE, UNAVAILABLE
from binoc_vcs.renderers import examples
from binoc_vcs.renderers.entries import ALARMS, Entry
from binoc_vcs.renderers.html import counts
from binoc_vcs.renderers.html.anchors import Anchors
from binoc_vcs.renderers.html.grid import RowGrid
from binoc_vcs.renderers.html.omissions import Omission
from binoc_vcs.renderers.outline import Outline
from binoc_vcs.sdk import FACTS, Block, Report, words
from binoc_vcs.sdk.previews import ImagePreview

MAX_MEMBERS = 5000
"""A card lists at most this many files."""
_NOT_DATA = ("text", "file", "symlink", "submodule", "directory")


@dataclass(eq=False)
class Card:
    anchor: str
    entry: Entry
    node: DiffNode | None = None
    """None for a statement about several files."""
    members: list[Card] = field(default_factory=list)
    unlisted: int = 0
    """How many more members there are."""
    open: bool = False
    grids: Sequence[RowGrid] = ()
    image: ImagePreview | None = None
    omission: Omission | None = None

    def walk(self) -> Iterator[Card]:
        yield self
        yield from self.members

    @property
    def is_data(self) -> bool:
        nodes = [card.node for card in self.walk() if card.node]
        plain = (n.item_type in _NOT_DATA and UNAVAILABLE not in n.tags for n in nodes)
        return self.entry.alarming or not (nodes and all(plain))

    @property
    def rank(self) -> tuple[bool, ...]:
        """Damage comes first, then other alarms, tables and other data."""
        tabular = any(counts.tables(card.node) for card in self.walk() if card.node)
        first = bool(self.entry.tags.intersection(DAMAGE)), self.entry.alarming, tabular
        return tuple(not holds for holds in (*first, self.is_data))

    @property
    def alarm(self) -> str:
        """In a few words, why the card is an alarm."""
        entry = self.entry
        tags = entry.tags & ALARMS
        reasons = sorted(tag.removeprefix("binoc.").replace("-", " ") for tag in tags)
        if entry.unread and not reasons:
            reasons = ["not at hand" if UNAVAILABLE in entry.tags else "could not be read in full"]
        return words.sentence(", ".join(reasons))

    @property
    def blocks(self) -> list[Block]:
        """The stored examples, but for those of rows that a grid shows."""
        blocks = [block for block in self.entry.blocks if block.examples]
        shown = self.grids or (not self.node and any(card.grids for card in self.members))
        return [block for block in blocks if not (shown and block.kind in RowGrid.REPLACES)]

    @property
    def has_body(self) -> bool:
        entry = self.entry
        return any((entry.facts, entry.remarks, self.blocks, self.grids, self.omission))


def of_outline(
    found: Outline, changeset: Changeset, report: Report, anchors: Anchors, section: str
) -> dict[str, list[Card]]:
    """The cards by heading. Without configured groups, data comes before other files."""
    nodes = {(node.path or ".", node.action): node for node in changeset.root.walk()}

    def card(entry: Entry) -> Card:
        if node := None if entry.covers else nodes.get((entry.path, entry.action)):
            return Card(anchors.file(section, entry.path), entry, node)
        identity = min(entry.covers, default=entry.summary)
        return Card(anchors.group(section, entry.path, entry.action, identity), entry)

    groups = {"": list(map(card, found.claims))}
    for heading, entries in found.groups.items():
        groups.setdefault(heading, []).extend(map(card, entries))
    for node, holder in _unstated(changeset.root, [c for some in groups.values() for c in some]):
        if len(holder.members) < MAX_MEMBERS:
            holder.members.append(
                Card(anchors.file(section, node.path), _entry(node, holder.entry, report), node)
            )
        else:
            holder.unlisted += 1
    groups = {name: sorted(some, key=lambda c: c.rank) for name, some in groups.items() if some}
    if list(groups) == [""] and len({c.is_data for c in groups[""]}) > 1:
        data, others = ([c for c in groups[""] if c.is_data == want] for want in (True, False))
        return {"Data": data, "Other files": others}
    return groups


def _unstated(root: DiffNode, cards: Sequence[Card]) -> Iterator[tuple[DiffNode, Card]]:
    """Each changed file without a card of its own, and the card that speaks for it."""
    stated = {id(card.node) for card in cards}
    holders = {path: card for card in cards for path in card.entry.covers}
    holders |= {card.node.path: card for card in cards if card.node}
    for node in root.walk():
        opened = node.item_type == "directory" and node.children
        if id(node) in stated or opened or not counts.has_news(node):
            continue
        places = node.path, node.details.get("set"), *paths.ancestors(node.path), ""
        if holder := next((holders[place] for place in places if place in holders), None):
            yield node, holder


def _entry(node: DiffNode, holder: Entry, report: Report) -> Entry:
    """What the holder has not said. The holder also has the remarks, and raises the alarms."""
    said = node.summary or words.sentence(node.action.replace("_", " "))
    most = None if report.verbosity == "full" else report.max_examples
    blocks = node.detail_blocks if report.verbosity != "summary" else ()
    facts = [e.after or "" for block in blocks if block.kind == FACTS for e in block.examples]
    return Entry(
        path=node.path,
        action=node.action,
        summary=said if holder.path else "",
        facts=[fact for fact in facts if fact not in holder.facts],
        blocks=[
            block if most is None else examples.trimmed(block, most)
            for block in blocks
            if block.kind != FACTS and most != 0
        ],
    )
