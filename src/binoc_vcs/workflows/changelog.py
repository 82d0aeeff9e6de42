"""`git binoc changelog`: history as sections, by commit or by release."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import NO_CHANGE, Changeset, DiffNode
from binoc_vcs.engine.compare import Map
from binoc_vcs.git import revisions
from binoc_vcs.git.revisions import Commit
from binoc_vcs.sdk import Section
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.workflows import changelog_file, history, render
from binoc_vcs.workflows.history import History, Step
from binoc_vcs.workflows.project import Project

UNRELEASED = "Unreleased"


def of_history(
    project: Project,
    revision: str | None,
    limits: Sequence[str] = (),
    *,
    releases: bool = False,
    spread: Map = map,
) -> list[Section]:
    """Newest first. A commit that changes no data is left out; a release never is."""
    repository = project.repository
    sections = History(project, spread).sections(_steps(project, revision, releases))
    pathspec = Pathspec.parse(limits, repository.prefix, repository.work_tree)
    sections = [replace(s, changeset=_limited(s.changeset, pathspec)) for s in sections]
    return [
        s
        for s in sections
        if s.changeset.changed or s.notice or (releases and s.title != UNRELEASED)
    ]


def of_files(files: Sequence[str | Path], limits: Sequence[str] = ()) -> list[Section]:
    """In the order given."""
    pathspec = Pathspec.parse(limits)
    return [Section.of(_limited(found, pathspec)) for file in files for found in render.load(file)]


def write(
    project: Project, revision: str | None, *, releases: bool, spread: Map = map
) -> tuple[Path, int]:
    """Add the blocks that the changelog file lacks. Returns the file and how many were written."""
    file = changelog_file.ChangelogFile.of(project)
    steps = _steps(project, revision, releases)
    if releases:
        steps = [step for step in steps if step.title != UNRELEASED]
    names = {step: step.title if releases else step.right.commit or "" for step in steps}
    wanted = [step for step in steps if not file.has_complete(names[step])]
    sections = History(project, spread).sections(wanted)
    blocks = {
        names[step]: section
        for step, section in zip(wanted, sections, strict=True)
        if releases or section.changeset.changed or section.notice
    }
    return file.path, file.write(blocks, list(names.values()), releases=releases)


def release_steps(project: Project, selection: Sequence[str]) -> list[Step]:
    """What is unreleased, then each tag against the latest tag among its ancestors."""
    repository, tip = project.repository, selection[0]
    tags = revisions.tags(repository, tip, project.config.history.release_tags)
    cut = revisions.shallow_boundary(repository)
    commits = revisions.log(repository, "--date-order", tip)
    age = {commit.oid: number for number, commit in enumerate(commits)}
    chosen = {c.oid for c in revisions.log(repository, *selection)} if selection[1:] else age
    latest: dict[str, Commit] = {}
    """For each commit, the newest tagged or cut-off commit that it builds on."""
    steps = []

    def step(previous: Commit | None, commit: Commit, title: str, date: str) -> Step:
        right = history.snapshot(project, commit)
        if previous is None:
            return Step(history.nothing(project), right, title, date)
        known = previous.oid in tags and (previous is not commit or title != tags[commit.oid][0])
        return Step(history.snapshot(project, previous) if known else None, right, title, date)

    for commit in reversed(commits):
        inherited = (latest[parent] for parent in commit.parents if parent in latest)
        newest = min(inherited, key=lambda c: age[c.oid], default=None)
        previous = commit if commit.oid in cut else newest
        for tag in tags.get(commit.oid, ()):
            if commit.oid in chosen:
                steps.append(step(previous, commit, tag, commit.date))
            previous = commit
        if previous:
            latest[commit.oid] = previous
    steps.append(step(latest.get(tip), commits[0], UNRELEASED, ""))
    return steps[::-1]


def _steps(project: Project, revision: str | None, releases: bool) -> list[Step]:
    if revision is None and not revisions.find(project.repository, "HEAD"):
        return []
    selection = revisions.selection(project.repository, revision or "HEAD")
    return (release_steps if releases else history.commit_steps)(project, selection)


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
