"""What every view of a changeset shows, in what order, and what it folds away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from os.path import commonprefix
from typing import Any

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Changeset, Claim, DiffNode, has_error
from binoc_vcs.changeset.tags import DAMAGE, UNAVAILABLE
from binoc_vcs.frozen import frozen
from binoc_vcs.renderers import examples, folders
from binoc_vcs.renderers.folders import File, Folding
from binoc_vcs.renderers.summaries import Summary
from binoc_vcs.sdk import FACTS, Block, Diagnostic, Example, Report, Section, words

ALARMS = words.tags(
    "duplicate-rows", "ragged-rows", "row-correspondence-uncertain", "split-overlap"
).union(DAMAGE)
_BY_ACTION = {"add": "Added", "copy": "Added", "modify": "Changed", "remove": "Removed"}
_STOCK = {
    "add": "Added",
    "remove": "Removed",
    "move": "Moved",
    "copy": "Copied",
    "modify": "Changed",
}
_REPEATED = 3
"""A remark that this many entries share is made once, at the end."""
_CROWD = 50
"""Nobody reads this many stories of edited files, so even a few alike are then told together."""
_FEW_ALIKE = 3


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


@frozen
class Outline:
    claims: Sequence[Entry]
    groups: Mapping[str, Sequence[Entry]]
    """By heading. Without groups, the one heading is empty."""
    remarks: Sequence[Diagnostic]

    @property
    def entries(self) -> list[Entry]:
        return [entry for entries in self.groups.values() for entry in entries]

    @property
    def everything(self) -> list[Entry]:
        return [*self.claims, *self.entries]


def title(section: Section, arrow: str = "→") -> str:
    changeset = section.changeset
    return section.title or f"{changeset.from_snapshot} {arrow} {changeset.to_snapshot}"


def outline(changeset: Changeset, report: Report, *, tight: bool = False) -> Outline:
    """A `tight` outline has one entry for each kind of change, wherever it happened."""
    nodes = {node.path: node for node in changeset.root.walk()}
    claims = [claim for claim in changeset.claims if not report.stat]
    listed = list(_entries(changeset.root, nodes, report))
    if report.verbosity != "full":
        listed, claims = _summarised(listed, claims, nodes, report, tight)
    entries = [entry for _, entry in listed if entry]
    if tight:
        entries = [
            replace(e, remarks=[d for d in e.remarks if d.severity != "suggestion"])
            for e in entries
        ]
    on_nodes = {d for node in changeset.root.walk() for d in node.diagnostics}
    remarks = [d for d in changeset.diagnostics if d not in on_nodes]
    counts = Counter(replace(d, location=None) for entry in entries for d in entry.remarks)
    shared = {
        d: n for d, n in counts.items() if n >= _REPEATED and d.code != "binoc.tabular_auto_key"
    }
    for remark in shared:
        where = [e.path for e in entries if any(d.message == remark.message for d in e.remarks)]
        remarks.append(replace(remark, location=words.series(where, 4)))
    entries = [
        replace(e, remarks=[d for d in e.remarks if replace(d, location=None) not in shared])
        for e in entries
    ]
    return Outline(
        [_claim(claim, nodes, report) for claim in claims], _grouped(entries, report), remarks
    )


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


def remark(diagnostic: Diagnostic, *, located: bool = False) -> str:
    prefix = {"error": "Error: ", "warning": "Warning: "}.get(diagnostic.severity, "")
    where = f" ({diagnostic.location})" if located and diagnostic.location else ""
    return f"{prefix}{diagnostic.message}{where}"


def _summarised(
    listed: Sequence[Listed],
    claims: Sequence[Claim],
    nodes: Mapping[str, DiffNode],
    report: Report,
    tight: bool,
) -> tuple[list[Listed], list[Claim]]:
    """Put a summary in place of each large group, and drop the claims that it makes needless."""
    alike = [claim for claim in claims if claim.verb == "binoc.same_change"]
    claimed = {path: n for n, claim in enumerate(alike) for path in claim.params.get("paths", ())}
    candidates = {id(n): (n, e) for n, e in listed if not _folded(n, report) or n.path in claimed}
    stories = len(alike) + sum(bool(e) and folders.has_story(n) for n, e in candidates.values())
    least = Folding.tables if report.verbosity == "summary" else None
    limits = Folding(stories=_FEW_ALIKE if stories >= _CROWD else least)
    # A sharded table is a summary already.
    files = (
        File.of(node, nodes) for node, _ in candidates.values() if "shards" not in node.details
    )
    replaced: dict[int, Entry | None] = {}
    for group in folders.groups(files, folders.TIGHTEST if tight else limits):
        members = [file.node for file in group]
        homes = {claimed[node.path] if _folded(node, report) else None for node in members}
        if len(homes) == 1 and None not in homes and folders.has_story(members[0]):
            continue  # the claim says as much, and has examples
        replaced |= dict.fromkeys(map(id, members))
        replaced[id(members[0])] = _summary(group, nodes, report)
    told = {candidates[number][0].path for number in replaced}
    needless = [
        c
        for c in alike
        if all(p in told and _folded(nodes[p], report) for p in c.params.get("paths", ()))
    ]
    kept = [claim for claim in claims if not any(claim is other for other in needless)]
    return [(node, replaced.get(id(node), entry)) for node, entry in listed], kept


def _summary(group: Sequence[File], nodes: Mapping[str, DiffNode], report: Report) -> Entry:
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


def _claim(claim: Claim, nodes: Mapping[str, DiffNode], report: Report) -> Entry:
    covered = [nodes[path] for path in claim.params.get("paths", ()) if path in nodes]
    folded = [node for node in covered if _folded(node, report)]
    sample = nodes.get(claim.params.get("example", ""))
    entry = _entry(sample, report) if sample in folded and sample else Entry("", "claim", "")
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


def _folded(node: DiffNode, report: Report) -> bool:
    """Whether a claim says all there is to say of a node."""
    return _unclaimed(node, report) == ""


def _unclaimed(node: DiffNode, report: Report) -> str | None:
    """What no claim says of a node. The full view and --stat leave nothing to the claims."""
    return None if report.stat or report.verbosity == "full" else node.details.get("unclaimed")


def _entries(
    node: DiffNode, nodes: Mapping[str, DiffNode], report: Report, within: str = ""
) -> Iterator[Listed]:
    """`within` is the action of a folder or archive whose one line covers what came with it."""
    summary = node.summary if node.summary != "0 edits" else ""
    if _told_by_set(node, nodes):
        summary = ""
    elif _folded(node, report):
        moved = origin(node)
        yield node, Entry(node.path, node.action, moved, node.tags) if moved else None
    elif node.action != "identical" and (summary or not node.children):
        entry = _entry(node, report)
        urgent = entry.alarming or any(d.severity == "warning" for d in entry.remarks)
        if node.action != within or urgent or "shards" in node.details:
            yield node, entry
    if summary and came_or_went_whole(node) and report.verbosity != "full":
        within = node.action
    for child in node.children:
        yield from _entries(child, nodes, report, within)


def _told_by_set(node: DiffNode, nodes: Mapping[str, DiffNode]) -> bool:
    """Whether a node is a shard, or a folder that came or went with nothing but shards."""
    if node.in_set:
        return node.details["set"] in nodes and not has_error(node.diagnostics)
    if not (node.item_type == "directory" and came_or_went_whole(node) and node.children):
        return False
    own = (child for child in node.children if not paths.name(child.path).startswith("_"))
    told = [("shards" in child.details or _told_by_set(child, nodes)) for child in own]
    return bool(told) and all(told)


def came_or_went_whole(node: DiffNode) -> bool:
    return node.action in ("add", "remove") and node.item_type in ("directory", "archive")


def _entry(node: DiffNode, report: Report) -> Entry:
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


def origin(node: DiffNode) -> str:
    """The summary of a move or a copy that has edits covers only those."""
    if node.tags & words.tags("move.modified") or "overlap" in node.details:
        verb = "Copied" if node.action == "copy" else "Moved"
        return f"{verb} from {source}" if (source := folders.source(node)) else ""
    return ""


def group_of(tags: frozenset[str], report: Report) -> str:
    """The heading that the config gives to a change with these tags."""
    return next((g.heading for g in report.groups if tags.intersection(g.tags)), "Other changes")


def _grouped(entries: list[Entry], report: Report) -> dict[str, list[Entry]]:
    def heading(entry: Entry) -> str:
        if report.groups:
            return group_of(entry.tags, report)
        return _BY_ACTION.get(entry.action, "Changed") if report.by_action else ""

    order = [group.heading for group in report.groups] or list(_BY_ACTION.values())
    groups: dict[str, list[Entry]] = {name: [] for name in order}
    for entry in entries:
        groups.setdefault(heading(entry), []).append(entry)
    return {name: members for name, members in groups.items() if members}
