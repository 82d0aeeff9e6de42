"""What every view of a changeset shows, in what order, and what it folds away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os.path import commonprefix
from typing import Any

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Changeset, Claim, DiffNode, has_error
from binoc_vcs.changeset.tags import DAMAGE, UNAVAILABLE
from binoc_vcs.sdk import FACTS, Block, Diagnostic, Example, Report, Section, words

_ALARMS = words.tags("duplicate-rows", "ragged-rows", "row-correspondence-uncertain").union(DAMAGE)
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


@dataclass(frozen=True)
class Entry:
    """A changed item, or a claim, which has no path."""

    path: str
    action: str
    summary: str
    tags: frozenset[str] = frozenset()
    facts: Sequence[str] = ()
    blocks: Sequence[Block] = ()
    remarks: Sequence[Diagnostic] = ()
    table: Mapping[str, Any] = field(default_factory=dict)
    covers: Sequence[str] = ()
    """For a claim, the paths that have no entry of their own."""

    unread: bool = False

    @property
    def alarming(self) -> bool:
        return self.unread or bool(self.tags & _ALARMS)


@dataclass(frozen=True)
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


def outline(changeset: Changeset, report: Report) -> Outline:
    nodes = {node.path: node for node in changeset.root.walk()}
    claims = [_claim(claim, nodes, report) for claim in changeset.claims if not report.stat]
    entries = list(_entries(changeset.root, report))
    on_nodes = {d for node in nodes.values() for d in node.diagnostics}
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
    return Outline(claims, _grouped(entries, report), remarks)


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
    )


def _folded(node: DiffNode, report: Report) -> bool:
    """Whether a claim says all there is to say of a node."""
    return _unclaimed(node, report) == ""


def _unclaimed(node: DiffNode, report: Report) -> str | None:
    """What no claim says of a node. The full view and --stat leave nothing to the claims."""
    return None if report.stat or report.verbosity == "full" else node.details.get("unclaimed")


def _entries(node: DiffNode, report: Report, within: str = "") -> Iterator[Entry]:
    """`within` is the action of a folder or archive whose one line covers what came with it."""
    summary = node.summary if node.summary != "0 edits" else ""
    entry = _entry(node, report)
    urgent = entry.alarming or any(d.severity == "warning" for d in entry.remarks)
    has_news = node.action != "identical" and (summary or not node.children)
    if _folded(node, report):
        if moved := _origin(node):
            yield Entry(node.path, node.action, moved, node.tags)
    elif has_news and (node.action != within or urgent):
        yield entry
    if summary and _came_or_went_whole(node) and report.verbosity != "full":
        within = node.action
    for child in node.children:
        yield from _entries(child, report, within)


def _came_or_went_whole(node: DiffNode) -> bool:
    return node.action in ("add", "remove") and node.item_type in ("directory", "archive")


def _entry(node: DiffNode, report: Report) -> Entry:
    summary = _unclaimed(node, report) or node.summary
    summary = summary or _STOCK.get(node.action) or words.sentence(node.action.replace("_", " "))
    if moved := _origin(node):
        summary = f"{moved}; {summary[:1].lower()}{summary[1:]}"
    facts = [e.after or "" for b in node.detail_blocks if b.kind == FACTS for e in b.examples]
    facts += [f"{note['key']}: {note['value']}" for note in node.annotations]
    blocks = [block for block in node.detail_blocks if block.kind != FACTS]
    names = [paths.name(child.path) for child in node.children if child.action == node.action]
    if names and _came_or_went_whole(node) and report.verbosity == "examples":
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
        most = report.max_examples
        blocks = [replace(block, examples=block.examples[:most]) for block in blocks if most]
    unread = has_error(node.diagnostics)
    if unread and UNAVAILABLE not in node.tags and report.verbosity == "summary":
        summary += " (could not be read in full)"
    return Entry(
        node.path or ".",
        node.action,
        summary,
        node.tags,
        facts,
        blocks,
        node.diagnostics,
        node.details.get("table", {}),
        unread=unread,
    )


def _origin(node: DiffNode) -> str:
    """The summary of an edited move covers only the content."""
    sources = [source.path for source in node.sources if source.side == "from"]
    return f"Moved from {sources[0]}" if sources and "binoc.move.modified" in node.tags else ""


def _grouped(entries: list[Entry], report: Report) -> dict[str, list[Entry]]:
    def heading(entry: Entry) -> str:
        if report.groups:
            fitting = (g.heading for g in report.groups if entry.tags.intersection(g.tags))
            return next(fitting, "Other changes")
        return _BY_ACTION.get(entry.action, "Changed") if report.by_action else ""

    order = [group.heading for group in report.groups] or list(_BY_ACTION.values())
    groups: dict[str, list[Entry]] = {name: [] for name in order}
    for entry in entries:
        groups.setdefault(heading(entry), []).append(entry)
    return {name: members for name, members in groups.items() if members}
