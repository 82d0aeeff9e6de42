"""Cut a changeset into stories, each about one file or a group, and sort what each one says."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from binoc_vcs.changeset import paths, weight
from binoc_vcs.changeset.model import Changeset, Diagnostic, DiffNode
from binoc_vcs.changeset.statements import Statement, statements
from binoc_vcs.changeset.tags import UNAVAILABLE
from binoc_vcs.frozen import frozen
from binoc_vcs.renderers import entries, outline
from binoc_vcs.renderers.changelog import exports, fields
from binoc_vcs.renderers.changelog.exports import Export
from binoc_vcs.renderers.changelog.fields import FieldNews
from binoc_vcs.renderers.entries import Entry
from binoc_vcs.sdk import Report, words

BREAKING, WARNINGS, ADDED, CHANGED, REMOVED = HEADINGS = (
    "Breaking changes",
    "Warnings",
    "Added",
    "Changed",
    "Removed",
)
URGENT = (BREAKING, WARNINGS)
_BY_ACTION = {"add": ADDED, "copy": ADDED, "remove": REMOVED}
_BY_VERB = {
    "tabular.add_columns": ADDED,
    "tabular.add_fields": ADDED,
    "tabular.add_rows": ADDED,
    "tabular.remove_fields": REMOVED,
    "tabular.remove_rows": REMOVED,
    "tabular.key_repeats": WARNINGS,
}
NAMING = "group.files"
"""The verb of a statement that only names the files of a group."""
_NAMED_FILES = 8
_SAMPLE_FILES = 3
"""A group of more than `_NAMED_FILES` is shown by this many of them."""
_MANY_TEXTS = 4
"""From this many stories of text files in one folder on, only the files are named."""


@frozen
class Story:
    paths: Sequence[str]
    """What it is about. Empty for a claim, whose sentence names the files."""
    action: str
    said: Sequence[tuple[str, Statement]]
    """Each statement, with the heading of a release that it belongs under."""
    weight: int
    tags: frozenset[str] = frozenset()
    node: DiffNode | None = None
    """The node whose examples tell the story. A group of files has none."""
    fields: Sequence[FieldNews] = ()
    extent: str = ""
    files: Sequence[str] = ()
    """The paths of all that it covers."""
    source: str = ""
    """For an export, the table from whose story this one differs."""
    brief: bool = False
    """Whether it gets a single line, without names."""
    copies: Sequence[str] = ()
    """The exports whose changes are the same."""


@frozen
class Stories:
    """The stories of a changeset, the weightiest first, and the guesses that they rest on."""

    told: Sequence[Story]
    guesses: Sequence[Diagnostic]


def of(changeset: Changeset, report: Report) -> Stories:
    stories = _stories(changeset, exports.find(changeset), replace(report, verbosity="examples"))
    stories.sort(key=lambda story: (bool(story.source), -story.weight))
    on_nodes = dict.fromkeys(
        remark for node in changeset.root.walk() for remark in node.diagnostics
    )
    guesses = [remark for remark in on_nodes if remark.severity == "suggestion"]
    loose = [d for d in changeset.diagnostics if d not in on_nodes and d.severity != "error"]
    return Stories(stories, [*guesses, *loose])


def _stories(changeset: Changeset, exported: Sequence[Export], report: Report) -> list[Story]:
    rest = exports.without(changeset, exported)
    found = outline.outline(rest, report)
    # A source that is only counted with its folder has no story to which an export could refer.
    listed = {entry.path for entry in found.entries}
    if len(told := [e for e in exported if e.source.path in listed]) < len(exported):
        return _stories(changeset, told, report)
    nodes = {node.path: node for node in rest.root.walk()}
    stories = [_with_copies(_story(entry, nodes), exported) for entry in found.everything]
    return [*_gathered(stories, nodes), *(_exception(e) for e in exported if e.differs)]


def _story(entry: Entry, nodes: Mapping[str, DiffNode]) -> Story:
    node, claim = entry.node, entry.claim
    files = claim.params.get("paths", ()) if claim else entry.covers or [entry.path]
    members = [node] if node and not claim else [nodes[path] for path in files if path in nodes]
    if node and node.details.get("edits") and not entries.came_or_went_whole(node):
        said = list(_of_node(node, whole=bool(claim)))
    else:
        said = list(_of_group(entry, members))
    warned = [d for each in members for d in each.diagnostics if d.severity == "warning"]
    warned = [] if claim else warned if node else warned[:1]
    said += [(WARNINGS, Statement(words.clause(remark.message))) for remark in warned]
    if entry.unread and UNAVAILABLE not in entry.tags:
        said.append(_unread(node))
    return Story(
        files if claim and node else [entry.path] * bool(entry.path),
        node.action if node else entry.action,
        said,
        weight.weight(node) if node else sum(map(weight.weight, members)) if members else 1,
        entry.tags,
        node,
        fields.of(node) if node else (),
        _some(entry.covers, entry.path) if _is_edited_group(entry) else entry.extent,
        files,
    )


def _of_group(entry: Entry, members: Sequence[DiffNode]) -> Iterator[tuple[str, Statement]]:
    """The last fact of a folder's summary names its files, and joins the headline."""
    heading, facts = _heading_of_group(entry, members), list(entry.facts)
    yield heading, Statement(entry.summary)
    if entry.covers and not entry.claim:
        if not _is_edited_group(entry):
            yield heading, _naming(entry.covers, entry.path)
        facts = facts[:-1]
    yield from ((heading, Statement(fact, headline=False)) for fact in facts)


def _is_edited_group(entry: Entry) -> bool:
    """Its summary ends in an edit, which the files' names would seem to continue."""
    return bool(entry.covers and not entry.claim and entry.action == "modify")


def _some(files: Sequence[str], folder: str) -> str:
    names = [path.removeprefix(folder) for path in files]
    return words.series(names, _NAMED_FILES if len(names) <= _NAMED_FILES else _SAMPLE_FILES + 1)


def _naming(files: Sequence[str], folder: str) -> Statement:
    names = [path.removeprefix(folder) for path in files]
    if len(names) <= _NAMED_FILES:
        return Statement(f"they are {words.series(names, _NAMED_FILES)}", NAMING)
    return Statement(f"among them are {words.series(names[:_SAMPLE_FILES])}", NAMING)


def _gathered(stories: Sequence[Story], nodes: Mapping[str, DiffNode]) -> list[Story]:
    """One story for a folder's edited text files, whose counts of lines tell a reader nothing."""
    kinds: dict[object, list[Story]] = {}
    for number, story in enumerate(stories):
        known = [nodes.get(path) for path in story.files]
        texts = all(node and (node.item_type, node.action) == ("text", "modify") for node in known)
        folders = set(map(paths.parent, story.files))
        plain = texts and len(folders) == 1 and all(heading == CHANGED for heading, _ in story.said)
        kinds.setdefault(folders.pop() if plain else number, []).append(story)
    gathered = []
    for folder, some in kinds.items():
        if len(some) >= _MANY_TEXTS:
            files = sorted({path for story in some for path in story.files})
            tags = frozenset[str]().union(*(story.tags for story in some))
            said = [(CHANGED, Statement(f"{len(files):,} files edited"))]
            place, names = [f"{folder or '.'}/"], _some(files, f"{folder}/")
            some = [Story(place, "modify", said, 1, tags, extent=names, files=files)]
        gathered += some
    return gathered


def _of_node(node: DiffNode, *, whole: bool) -> Iterator[tuple[str, Statement]]:
    """`whole` is for the file that stands for all that a claim covers."""
    whole = whole or "unclaimed" not in node.details
    told = [said for said in statements(node) if whole or not said.claimed]
    if origin := entries.origin(node):
        told.insert(0, Statement(origin))
    for number, said in enumerate(told):
        relocated = number == 0 and weight.relocation(node)
        yield BREAKING if relocated else _heading(said, node), said
    for note in node.annotations:
        yield CHANGED, Statement(f"{note['key']}: {note['value']}", headline=False)


def _heading(said: Statement, node: DiffNode) -> str:
    if weight.breaks(said, node):
        return BREAKING
    if said.tags & entries.ALARMS:
        return WARNINGS
    return _BY_VERB.get(said.verb) or _BY_ACTION.get(node.action, CHANGED)


def _heading_of_group(entry: Entry, members: Sequence[DiffNode]) -> str:
    """The most urgent heading of any member, or else the one that all have."""
    if entry.claim and entry.claim.verb != "binoc.same_change":
        return BREAKING if entry.claim.verb.startswith("binoc.tabular_") else CHANGED
    headings = {
        BREAKING if weight.relocation(node) and not entry.claim else _heading(said, node)
        for node in members
        for said in statements(node)
        if said.headline and (said.claimed or not entry.claim)
    }
    urgent = [heading for heading in URGENT if heading in headings]
    return urgent[0] if urgent else headings.pop() if len(headings) == 1 else CHANGED


def _unread(node: DiffNode | None) -> tuple[str, Statement]:
    if node and list(node.details.get("unread", ())) == ["from"]:
        return CHANGED, Statement("the earlier version could not be read")
    return WARNINGS, Statement("could not be read in full")


def _with_copies(story: Story, exported: Sequence[Export]) -> Story:
    copies = [e.node.path for e in exported if not e.differs and e.source.path in story.paths]
    if story.action == "modify":
        return replace(story, copies=copies)
    # Of tables that came or went only the sizes are known to agree, so no more is said.
    return replace(story, paths=[*story.paths, *copies], files=[*story.files, *copies])


def _exception(export: Export) -> Story:
    """All that sets an export apart stands under one heading, the most urgent part first."""
    node, modified = export.node, export.node.action == "modify"
    own = sorted(export.own, key=lambda said: _rank(_heading(said, node)))
    heading = BREAKING if weight.relocation(node) else _heading(own[0], node) if own else CHANGED
    return Story(
        [node.path],
        node.action,
        [(CHANGED if modified and _rank(heading) == _rank(CHANGED) else heading, s) for s in own],
        weight.weight(node),
        node.tags,
        node,
        export.own_fields,
        files=[node.path],
        source=export.source.path if modified else "",
        brief=export.other_layout,
    )


def _rank(heading: str) -> int:
    return URGENT.index(heading) if heading in URGENT else len(URGENT)
