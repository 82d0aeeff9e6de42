"""Make an entry of a changed item, of a group of files or of a claim."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import Any

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Claim, DiffNode, has_error
from binoc_vcs.changeset.tags import DAMAGE, UNAVAILABLE
from binoc_vcs.frozen import frozen
from binoc_vcs.renderers import examples, folders
from binoc_vcs.renderers.folders import File
from binoc_vcs.renderers.summaries import Summary
from binoc_vcs.sdk import FACTS, Block, Diagnostic, Report, words

ALARMS = words.tags(
    "duplicate-rows", "ragged-rows", "row-correspondence-uncertain", "split-overlap"
).union(DAMAGE)
_STOCK = {
    "add": "Added",
    "remove": "Removed",
    "move": "Moved",
    "copy": "Copied",
    "modify": "Changed",
}


@frozen
class Entry:
    """A changed item, a summary of many under their folder's path, or a claim, which has none."""

    path: str
    action: str
    summary: str
    tags: frozenset[str] = frozenset()
    facts: Sequence[str] = ()
    blocks: Sequence[Block] = ()
    remarks: Sequence[Diagnostic] = ()
    table: Mapping[str, Any] = field(default_factory=dict)
    covers: Sequence[str] = ()
    """For a claim or a folder's summary, the paths that have no entry of their own."""
    unread: bool = False
    extent: str = ""
    """How many files the path stands for, to follow it in brackets: "3 → 5 shards"."""
    node: DiffNode | None = field(default=None, compare=False)
    """The node that the entry tells of, or that stands for all the files of a claim."""
    claim: Claim | None = field(default=None, compare=False)

    @property
    def alarming(self) -> bool:
        return self.unread or bool(self.tags & ALARMS)


Listed = tuple[DiffNode, Entry | None]
"""A node that has news, with its entry unless a claim or a summary stands for it."""


def listed(
    node: DiffNode, nodes: Mapping[str, DiffNode], report: Report, within: str = ""
) -> Iterator[Listed]:
    """`within` is the action of a folder or archive whose one line covers what came with it."""
    summary = node.summary if node.summary != "0 edits" else ""
    if _told_by_set(node, nodes):
        summary = ""
    elif is_folded(node, report):
        moved = origin(node)
        yield node, Entry(node.path, node.action, moved, node.tags) if moved else None
    elif node.action != "identical" and (summary or not node.children):
        entry = of_node(node, report)
        urgent = entry.alarming or any(d.severity == "warning" for d in entry.remarks)
        if node.action != within or urgent or "shards" in node.details:
            yield node, entry
    if summary and came_or_went_whole(node) and report.verbosity != "full":
        within = node.action
    for child in node.children:
        yield from listed(child, nodes, report, within)


def of_node(node: DiffNode, report: Report) -> Entry:
    summary = _unclaimed(node, report) or node.summary
    summary = summary or _STOCK.get(node.action) or words.sentence(node.action.replace("_", " "))
    if moved := origin(node):
        summary = f"{moved}; {words.clause(summary)}"
    facts = [e.after or "" for b in node.detail_blocks if b.kind == FACTS for e in b.examples]
    facts += [f"{note['key']}: {note['value']}" for note in node.annotations]
    blocks = [block for block in node.detail_blocks if block.kind != FACTS]
    files = (child for child in node.children if not child.is_set)
    names = [paths.name(child.path) for child in files if child.action == node.action]
    if names and came_or_went_whole(node) and report.verbosity == "examples":
        summary += f": {words.series(names, 5)}"
    if report.verbosity == "summary":
        facts, blocks = [], []
    elif report.verbosity == "full":
        facts += [
            f"Paired with {s.path} by {s.evidence}"
            for s in node.sources
            if s.evidence and s.side == "from"
        ]
    else:
        blocks = examples.fitted(blocks, report.max_examples)
    unread = has_error(node.diagnostics)
    return Entry(
        node.path or ".",
        node.action,
        summary + _unread_note(unread, node.tags, report),
        node.tags,
        facts,
        blocks,
        node.diagnostics,
        node.details.get("table", {}),
        unread=unread,
        extent=_shards(node),
        node=node,
    )


def of_group(group: Sequence[File], nodes: Mapping[str, DiffNode], report: Report) -> Entry:
    members = [file.node for file in group]
    summary = Summary(group, [_unclaimed(n, report) or n.summary for n in members], nodes)
    unread = any(has_error(node.diagnostics) for node in members)
    tags = frozenset[str]().union(*(node.tags for node in members))
    return Entry(
        f"{summary.folder or '.'}/",
        members[0].action,
        summary.headline + _unread_note(unread, tags, report),
        tags,
        [] if report.verbosity == "summary" else list(summary.facts),
        remarks=list(summary.remarks),
        covers=[node.path for node in members],
        unread=unread,
        extent=summary.extent,
    )


def of_claim(claim: Claim, nodes: Mapping[str, DiffNode], report: Report) -> Entry:
    covered = [nodes[path] for path in claim.params.get("paths", ()) if path in nodes]
    folded = [node for node in covered if is_folded(node, report)]
    sample = nodes.get(claim.params.get("example", ""))
    entry = of_node(sample, report) if sample in folded and sample else Entry("", "claim", "")
    remarks = dict.fromkeys(replace(d, location=None) for node in folded for d in node.diagnostics)
    tags = frozenset[str]().union(*(node.tags for node in folded))
    return replace(
        entry,
        path="",
        action="claim",
        summary=claim.summary or claim.verb,
        tags=tags,
        remarks=list(remarks),
        covers=[node.path for node in folded],
        claim=claim,
    )


def is_folded(node: DiffNode, report: Report) -> bool:
    """Whether a claim says all there is to say of a node."""
    return _unclaimed(node, report) == ""


def came_or_went_whole(node: DiffNode) -> bool:
    return node.action in ("add", "remove") and node.item_type in ("directory", "archive")


def origin(node: DiffNode) -> str:
    """The summary of a move or a copy that has edits covers only those."""
    if node.tags & words.tags("move.modified") or "overlap" in node.details:
        verb = "Copied" if node.action == "copy" else "Moved"
        return f"{verb} from {source}" if (source := folders.source(node)) else ""
    return ""


def _unclaimed(node: DiffNode, report: Report) -> str | None:
    """What no claim says of a node. The full view and --stat leave nothing to the claims."""
    return None if report.stat or report.verbosity == "full" else node.details.get("unclaimed")


def _told_by_set(node: DiffNode, nodes: Mapping[str, DiffNode]) -> bool:
    """Whether a node is a shard, or a folder that came or went with nothing but shards."""
    if node.in_set:
        return node.details["set"] in nodes and not has_error(node.diagnostics)
    if not (node.item_type == "directory" and came_or_went_whole(node) and node.children):
        return False
    own = (child for child in node.children if not paths.name(child.path).startswith("_"))
    told = [("shards" in child.details or _told_by_set(child, nodes)) for child in own]
    return bool(told) and all(told)


def _unread_note(unread: bool, tags: frozenset[str], report: Report) -> str:
    """For the views that leave out the error itself."""
    needed = unread and UNAVAILABLE not in tags and report.verbosity == "summary"
    return " (could not be read in full)" if needed else ""


def _shards(node: DiffNode) -> str:
    counts = [count for count in node.details.get("shards", {}).values() if count]
    if not counts:
        return ""
    before, after = (node.details["shards"][when] or counts[0] for when in ("before", "after"))
    return ("" if before == after else f"{before:,} → ") + words.count(after, "shard")
