"""`git binoc changelog`: history as sections, by commit or by release."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import NO_CHANGE, Changeset, DiffNode
from binoc_vcs.changeset.statements import only_modes
from binoc_vcs.comparison import rendering
from binoc_vcs.comparison.period import ALL_TIME, Period
from binoc_vcs.comparison.project import Project
from binoc_vcs.engine.compare import Map
from binoc_vcs.git import revisions
from binoc_vcs.history import entries, out_of_scope
from binoc_vcs.history.changelog_file import ChangelogEntry, ChangelogFile
from binoc_vcs.history.lock import changelog_lock
from binoc_vcs.history.steps import UNRELEASED, Step, commit_steps, release_steps
from binoc_vcs.history.store import NoteStore
from binoc_vcs.history.versions import bare_version
from binoc_vcs.sdk import Section
from binoc_vcs.sources.pathspec import Pathspec

Notify = Callable[[str], object]
"""Is given the notice of the files that are out of scope, which is empty if there are none."""
_log = logging.getLogger(__name__)


def of_history(
    project: Project,
    revision: str | None,
    limits: Sequence[str] = (),
    *,
    releases: bool = False,
    period: Period = ALL_TIME,
    executor: Map = map,
    notify: Notify | None = None,
) -> list[Section]:
    """Newest first. A commit that changes no data is left out; a release never is."""
    repository, steps = project.repository, _steps(project, revision, releases, period)
    sections = NoteStore(project, executor).sections(steps)
    pathspec = Pathspec.parse(limits, repository.prefix, repository.work_tree).of_data()
    if notify:
        notify(out_of_scope.notice(project, steps, sections, pathspec))
    sections = [replace(s, changeset=_limited(s.changeset, pathspec)) for s in sections]
    return [
        s
        for s in sections
        if s.changeset.changed or s.notice or (releases and s.title != UNRELEASED)
    ]


def of_files(files: Sequence[str | Path], limits: Sequence[str] = ()) -> list[Section]:
    """A section for each changeset in the files, in the order given."""
    pathspec = Pathspec.parse(limits)
    return [
        Section.of(_limited(found, pathspec)) for file in files for found in rendering.load(file)
    ]


def write(
    project: Project,
    revision: str | None,
    *,
    releases: bool,
    period: Period = ALL_TIME,
    executor: Map = map,
    notify: Notify | None = None,
) -> tuple[Path, int]:
    """Add the blocks that the changelog file lacks. Returns the file and how many were written."""
    file = ChangelogFile.of(project)
    steps = _steps(project, revision, releases, period)
    if releases:
        steps = _one_for_each_release(steps)
    names = {step: step.title if releases else step.right.commit or "" for step in steps}
    wanted = [step for step in steps if not file.keeps(names[step])]
    if revisions.shallow_boundary(project.repository):
        _log.warning("This clone is shallow; `git fetch --unshallow --tags` gets the rest.")
    sections = NoteStore(project, executor).sections(wanted)
    told = {
        names[step]: section
        for step, section in zip(wanted, sections, strict=True)
        if releases or section.notice or _is_news(section.changeset)
    }
    if not told:
        return file.path, 0
    if notify:
        notify(out_of_scope.notice(project, wanted, sections))
    texts = entries.of_sections(told.values(), project.config, releases=releases)
    order = _every_name(project, revision or "HEAD", releases)
    return file.path, _add(project, dict(zip(told, texts, strict=True)), order)


def _is_news(changeset: Changeset) -> bool:
    return changeset.changed and not only_modes(changeset)


def _one_for_each_release(steps: Sequence[Step]) -> list[Step]:
    """Without what is unreleased, and without `1.2` where the same commit already is `v1.2`."""
    oldest = {(step.right.commit, bare_version(step.title)): step for step in steps}
    return [step for step in oldest.values() if step.title != UNRELEASED]


def _add(project: Project, new: Mapping[str, ChangelogEntry], order: Sequence[str]) -> int:
    """Add entries to the file as it is now, since others may have written while we compared."""
    with changelog_lock(project.repository):
        before = ChangelogFile.of(project)
        missing = {name: entry for name, entry in new.items() if not before.keeps(name)}
        after = before.with_entries(missing, order)
        if written := sum(after.block(name) != before.block(name) for name in missing):
            after.save()
    return written


def _every_name(project: Project, revision: str, releases: bool) -> list[str]:
    """Whatever may have a block, newest first, so that a range takes its place among the rest."""
    repository = project.repository
    tips = [revisions.selection(repository, revision)[0], revisions.resolve(repository, "HEAD")]
    commits = [commit.oid for commit in revisions.log(repository, "--date-order", *tips)]
    if not releases:
        return commits
    pattern = project.config.history.release_tags
    tags = {
        oid: names
        for tip in tips
        for oid, names in revisions.tags(repository, tip, pattern).items()
    }
    return [name for oid in commits for name in reversed(tags.get(oid, ()))]


def _steps(project: Project, revision: str | None, releases: bool, period: Period) -> list[Step]:
    if revision is None and not revisions.find(project.repository, "HEAD"):
        return []
    selection = revisions.selection(project.repository, revision or "HEAD")
    return (release_steps if releases else commit_steps)(project, selection, period)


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
