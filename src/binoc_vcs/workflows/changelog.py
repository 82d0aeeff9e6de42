"""`git binoc changelog`: history as sections, by commit or by release."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import NO_CHANGE, Changeset, DiffNode
from binoc_vcs.comparison import rendering
from binoc_vcs.comparison.project import Project
from binoc_vcs.engine.compare import Map
from binoc_vcs.git import revisions
from binoc_vcs.history import changelog_file, store
from binoc_vcs.history.store import NoteStore, Step
from binoc_vcs.sdk import Section
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import Snapshot

UNRELEASED = "Unreleased"
_log = logging.getLogger(__name__)


def of_history(
    project: Project,
    revision: str | None,
    limits: Sequence[str] = (),
    *,
    releases: bool = False,
    executor: Map = map,
) -> list[Section]:
    """Newest first. A commit that changes no data is left out; a release never is."""
    repository = project.repository
    sections = NoteStore(project, executor).sections(_steps(project, revision, releases))
    pathspec = Pathspec.parse(limits, repository.prefix, repository.work_tree).of_data()
    sections = [replace(s, changeset=_limited(s.changeset, pathspec)) for s in sections]
    return [
        s
        for s in sections
        if s.changeset.changed or s.notice or (releases and s.title != UNRELEASED)
    ]


def of_files(files: Sequence[str | Path], limits: Sequence[str] = ()) -> list[Section]:
    """In the order given."""
    pathspec = Pathspec.parse(limits)
    return [
        Section.of(_limited(found, pathspec)) for file in files for found in rendering.load(file)
    ]


def write(
    project: Project, revision: str | None, *, releases: bool, executor: Map = map
) -> tuple[Path, int]:
    """Add the blocks that the changelog file lacks. Returns the file and how many were written."""
    file = changelog_file.ChangelogFile.of(project)
    steps = _steps(project, revision, releases)
    if releases:
        steps = [step for step in steps if step.title != UNRELEASED]
    names = {step: step.title if releases else step.right.commit or "" for step in steps}
    wanted = [step for step in steps if not file.keeps(names[step])]
    if revisions.shallow_boundary(project.repository):
        _log.warning("This clone is shallow; `git fetch --unshallow --tags` gets the rest.")
    sections = NoteStore(project, executor).sections(wanted)
    blocks = {
        names[step]: section
        for step, section in zip(wanted, sections, strict=True)
        if releases or section.changeset.changed or section.notice
    }
    return file.path, file.write(blocks, list(names.values()), releases=releases)


def release_steps(project: Project, selection: Sequence[str]) -> list[Step]:
    """What is unreleased, then each tag against the release that it builds on."""
    repository, tip = project.repository, selection[0]
    tags = revisions.tags(repository, tip, project.config.history.release_tags)
    cut = revisions.shallow_boundary(repository)
    commits = {c.oid: c for c in revisions.log(repository, "--date-order", tip)}
    chosen = {c.oid for c in revisions.log(repository, *selection)} if selection[1:] else commits
    version = {oid: number for number, oid in enumerate(tags)}
    latest: dict[str, str] = {}
    """For each commit, the tagged or cut-off commit that it builds on."""
    steps = []

    @cache
    def newest(bases: frozenset[str]) -> str | None:
        """Where two lines of releases merge, as with a hotfix, the higher version is the base."""
        heads = revisions.independent(repository, bases) if len(bases) > 1 else bases
        return max(heads, key=lambda oid: (version.get(oid, -1), oid), default=None)

    def snapshot(oid: str | None) -> Snapshot | None:
        if oid is None:
            return store.nothing(project)
        return store.snapshot(project, commits[oid]) if oid in tags else None

    for oid, commit in reversed(commits.items()):
        base = newest(frozenset(latest[parent] for parent in commit.parents if parent in latest))
        if oid in chosen and oid in tags:
            right, (first, *aliases) = store.snapshot(project, commit), tags[oid]
            steps.append(Step(None if oid in cut else snapshot(base), right, first, commit.date))
            steps += (Step(right, right, alias, commit.date) for alias in aliases)
        if base := oid if oid in tags or oid in cut else base:
            latest[oid] = base
    head = store.snapshot(project, commits[tip])
    return [Step(snapshot(latest.get(tip)), head, UNRELEASED), *reversed(steps)]


def _steps(project: Project, revision: str | None, releases: bool) -> list[Step]:
    if revision is None and not revisions.find(project.repository, "HEAD"):
        return []
    selection = revisions.selection(project.repository, revision or "HEAD")
    return (release_steps if releases else store.commit_steps)(project, selection)


def _limited(changeset: Changeset, pathspec: Pathspec) -> Changeset:
    if pathspec == Pathspec():
        return changeset

    def selected(node: DiffNode) -> bool:
        places = (node.path, *(source.path for source in node.sources))
        moved_folder = node.action == "move" and node.item_type == "directory"
        if moved_folder and any(map(pathspec.may_select_in, places)):
            return True
        return any(pathspec.selects(paths.outermost(place)) for place in places)

    def prune(node: DiffNode) -> DiffNode | None:
        children = tuple(filter(None, map(prune, node.children)))
        if not (children or (selected(node) and not node.children)):
            return None
        details = {key: value for key, value in node.details.items() if key != "unclaimed"}
        # A folder's own line counts files that are no longer shown.
        whole = children == node.children or node.action not in ("add", "remove")
        summary = node.summary if whole else ""
        return replace(node, children=children, details=details, summary=summary)

    root = prune(changeset.root) or NO_CHANGE
    kept = {node.path for node in root.walk()}
    diagnostics = tuple(d for d in changeset.diagnostics if d.location in kept)
    return replace(changeset, root=root, claims=(), diagnostics=diagnostics)
