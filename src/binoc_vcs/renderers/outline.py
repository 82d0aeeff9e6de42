"""What every view of a changeset shows, in what order, and what it folds away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from binoc_vcs.changeset.model import Changeset, Claim, DiffNode
from binoc_vcs.frozen import frozen
from binoc_vcs.renderers import entries, folders
from binoc_vcs.renderers.entries import Entry, Listed
from binoc_vcs.renderers.folders import File, Folding
from binoc_vcs.sdk import Diagnostic, Report, Section, words

_BY_ACTION = {"add": "Added", "copy": "Added", "modify": "Changed", "remove": "Removed"}
_REPEATED = 3
"""A remark that this many entries share is made once, at the end."""
_CROWD = 50
"""Nobody reads this many stories of edited files, so even a few alike are then told together."""
_FEW_ALIKE = 3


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
    listed = list(entries.listed(changeset.root, nodes, report))
    if report.verbosity != "full":
        listed, claims = _summarised(listed, claims, nodes, report, tight)
    shown = [entry for _, entry in listed if entry]
    if tight:
        shown = [
            replace(e, remarks=[d for d in e.remarks if d.severity != "suggestion"]) for e in shown
        ]
    on_nodes = {d for node in changeset.root.walk() for d in node.diagnostics}
    remarks = [d for d in changeset.diagnostics if d not in on_nodes]
    counts = Counter(replace(d, location=None) for entry in shown for d in entry.remarks)
    shared = {
        d: n for d, n in counts.items() if n >= _REPEATED and d.code != "binoc.tabular_auto_key"
    }
    for remark in shared:
        where = [e.path for e in shown if any(d.message == remark.message for d in e.remarks)]
        remarks.append(replace(remark, location=words.series(where, 4)))
    shown = [
        replace(e, remarks=[d for d in e.remarks if replace(d, location=None) not in shared])
        for e in shown
    ]
    return Outline(
        [entries.of_claim(claim, nodes, report) for claim in claims],
        _grouped(shown, report),
        remarks,
    )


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
    candidates = {
        id(n): (n, e) for n, e in listed if not entries.is_folded(n, report) or n.path in claimed
    }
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
        homes = {
            claimed[node.path] if entries.is_folded(node, report) else None for node in members
        }
        if len(homes) == 1 and None not in homes and folders.has_story(members[0]):
            continue  # the claim says as much, and has examples
        replaced |= dict.fromkeys(map(id, members))
        replaced[id(members[0])] = entries.of_group(group, nodes, report)
    told = {candidates[number][0].path for number in replaced}
    needless = [
        c
        for c in alike
        if all(p in told and entries.is_folded(nodes[p], report) for p in c.params.get("paths", ()))
    ]
    kept = [claim for claim in claims if not any(claim is other for other in needless)]
    return [(node, replaced.get(id(node), entry)) for node, entry in listed], kept


def group_of(tags: frozenset[str], report: Report) -> str:
    """The heading that the config gives to a change with these tags."""
    return next((g.heading for g in report.groups if tags.intersection(g.tags)), "Other changes")


def _grouped(shown: list[Entry], report: Report) -> dict[str, list[Entry]]:
    def heading(entry: Entry) -> str:
        if report.groups:
            return group_of(entry.tags, report)
        return _BY_ACTION.get(entry.action, "Changed") if report.by_action else ""

    order = [group.heading for group in report.groups] or list(_BY_ACTION.values())
    groups: dict[str, list[Entry]] = {name: [] for name in order}
    for entry in shown:
        groups.setdefault(heading(entry), []).append(entry)
    return {name: members for name, members in groups.items() if members}
