"""History cut into stretches: one for each commit, or one for each release."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from binoc_vcs.comparison.period import ALL_TIME, Period
from binoc_vcs.comparison.project import Project
from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.git import revisions
from binoc_vcs.git.objects import MissingObjectError
from binoc_vcs.git.revisions import Commit
from binoc_vcs.sources import git
from binoc_vcs.sources.snapshot import Snapshot

UNRELEASED = "Unreleased"


@frozen
class Step:
    """A stretch of history, up to the commit that holds its note."""

    left: Snapshot | None
    """The start of the stretch, or None if a shallow clone lacks it."""
    right: Snapshot
    title: str = ""
    date: str = ""
    hidden_parent: str | None = None
    """The commit that `left` would be, where a shallow clone knows only its id."""
    author: str = ""


def snapshot(project: Project, commit: Commit) -> Snapshot:
    return git.tree(project.objects, commit.tree, commit.oid[:10], commit.oid)


def parent_of(project: Project, commit: Commit) -> Snapshot:
    if not commit.parents:
        return nothing(project)
    oid = commit.parents[0]
    try:
        tree = project.objects.commit(oid).tree
    except MissingObjectError as error:
        raise BinocError(f"git cannot read the commit {oid}. `git fsck` says why.") from error
    return git.tree(project.objects, tree, oid[:10], oid)


def nothing(project: Project) -> Snapshot:
    return git.tree(project.objects, project.repository.empty_tree, "nothing")


def commit_steps(
    project: Project, selection: Sequence[str], period: Period = ALL_TIME
) -> list[Step]:
    """Each commit against its first parent, newest first."""
    cut = revisions.shallow_boundary(project.repository)
    return [
        Step(
            None if commit.oid in cut else parent_of(project, commit),
            snapshot(project, commit),
            f"{commit.subject} ({commit.oid[:7]})",
            commit.date,
            cut.get(commit.oid),
            commit.author,
        )
        for commit in period.commits(project.repository, selection)
    ]


def release_steps(
    project: Project, selection: Sequence[str], period: Period = ALL_TIME
) -> list[Step]:
    """What is unreleased, then each tag against the release that it builds on.

    A period selects by the date of the tagged commit, and of the newest for what is unreleased.
    """
    repository, tip = project.repository, selection[0]
    tags = revisions.tags(repository, tip, project.config.history.release_tags)
    cut = revisions.shallow_boundary(repository)
    commits = {c.oid: c for c in revisions.log(repository, "--date-order", tip)}
    chosen = {c.oid for c in revisions.log(repository, *selection)} if selection[1:] else commits
    taggers = revisions.taggers(repository)
    version = {oid: number for number, oid in enumerate(tags)}
    latest: dict[str, str] = {}
    """For each commit, the tagged or cut-off commit that it builds on."""
    steps = []

    @cache
    def newest(bases: frozenset[str]) -> str | None:
        """The release to count from. Where two merge, as with a hotfix, the higher version."""
        heads = revisions.independent(repository, bases) if len(bases) > 1 else bases
        return max(heads, key=lambda oid: (version.get(oid, -1), oid), default=None)

    def start(oid: str | None) -> Snapshot | None:
        if oid is None:
            return nothing(project)
        return snapshot(project, commits[oid]) if oid in tags else None

    for oid, commit in reversed(commits.items()):
        base = newest(frozenset(latest[parent] for parent in commit.parents if parent in latest))
        if oid in chosen and oid in tags and period.includes(commit):
            left, right = None if oid in cut else start(base), snapshot(project, commit)
            for tag in tags[oid]:
                author = taggers.get(tag) or commit.author
                steps.append(Step(left, right, tag, commit.date, author=author))
                left = right  # the commit's other tags add nothing
        if base := oid if oid in tags or oid in cut else base:
            latest[oid] = base
    if period.includes(commits[tip]):
        steps.append(Step(start(latest.get(tip)), snapshot(project, commits[tip]), UNRELEASED))
    return steps[::-1]
