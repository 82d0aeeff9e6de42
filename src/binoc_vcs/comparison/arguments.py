"""Turn revisions and paths, as a user names them, into a comparison."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from binoc_vcs.comparison.period import ALL_TIME, Period
from binoc_vcs.comparison.project import Project, config_in
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.config import load
from binoc_vcs.config.model import Config
from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.sources import disk, git
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import Snapshot

_log = logging.getLogger(__name__)


def of_revisions(
    project: Project,
    names: Sequence[str],
    paths: Sequence[str] = (),
    *,
    staged: bool = False,
    period: Period = ALL_TIME,
    config: Path | None = None,
    key: Sequence[str] = (),
    tolerance: float | None = None,
) -> Comparison:
    repository = project.repository
    left, right = (
        _ends(project, names, period) if period else snapshots(project, names, staged=staged)
    )
    comparison = Comparison.of(project, left, right, load.from_file(config))
    pathspec = Pathspec.parse(paths, repository.prefix, repository.work_tree)
    return replace(comparison, key=tuple(key), tolerance=tolerance, pathspec=pathspec.of_data())


def of_paths(
    paths: Sequence[str | Path],
    *,
    config: Path | None = None,
    key: Sequence[str] = (),
    tolerance: float | None = None,
) -> list[Comparison]:
    """Plain files or folders, each against the next."""
    if len(paths) < 2:
        raise BinocError("--no-index needs two or more files or folders to compare.")
    found = [disk.from_path(path) for path in paths]
    if len({snapshot.root.kind == "folder" for snapshot in found}) > 1:
        raise BinocError("Cannot compare a file with a folder. Name files only, or folders only.")
    given = load.from_file(config)
    own = [given or (config_in(Path(path)) if Path(path).is_dir() else None) for path in paths]
    comparisons = []
    for (left, old), (right, new) in pairwise(zip(found, own, strict=True)):
        if new is None:
            new = config_here()
            old = old or new
        comparisons.append(Comparison(None, left, right, new, old, tuple(key), tolerance=tolerance))
    return comparisons


def snapshots(
    project: Project, names: Sequence[str], *, staged: bool = False
) -> tuple[Snapshot, Snapshot]:
    objects = project.objects
    if len(names) == 1:
        names = revisions.endpoints(project.repository, names[0]) or names
    if len(names) > 2 - staged:
        limit = "--staged takes one revision at most" if staged else "Name two revisions at most"
        raise BinocError(f"{limit}, not {' '.join(names)}. Paths go after `--`.")
    given = [git.revision(objects, name) for name in names] or [git.head(objects)]
    left, right = given[0], given[1] if given[1:] else git.uncommitted(objects, staged=staged)
    if left.root.kind != right.root.kind:
        raise BinocError(
            f"Cannot compare a file with a tree ({left.name}, {right.name}). Name two of a kind."
        )
    return left, right


def _ends(project: Project, names: Sequence[str], period: Period) -> tuple[Snapshot, Snapshot]:
    """The data before a period and at its end, in the history of one revision or of a range."""
    repository = project.repository
    if len(names) > 2:
        raise BinocError(f"Name two revisions at most, not {' '.join(names)}. Paths go after `--`.")
    selection = revisions.selection(repository, "..".join(names) or "HEAD")
    during, before = period.split(repository, selection)
    if not before:  # then the selection itself starts within the period, or after it
        oldest = during[-1:] or revisions.log(repository, "--first-parent", *selection)[-1:]
        if any(commit.oid in revisions.shallow_boundary(repository) for commit in oldest):
            raise BinocError(
                "This shallow clone does not go back that far. Run `git fetch --unshallow`."
            )
        if during and during[-1].parents:
            before = revisions.log(repository, "-1", during[-1].parents[0])
    if not during:
        _log.warning("No commit was made in that period.")

    def newest(commits: Sequence[revisions.Commit]) -> Snapshot:
        if not commits:
            return git.tree(project.objects, repository.empty_tree, "nothing")
        commit = commits[0]
        return git.tree(
            project.objects, commit.tree, f"{commit.oid[:7]} ({commit.date})", commit.oid
        )

    return newest(before), newest(during or before)


def split_arguments(
    project: Project, words: Sequence[str], paths: Sequence[str] | None
) -> tuple[Sequence[str], Sequence[str]]:
    """Without `--`, paths begin at the first word that is a file and not a revision."""
    if paths is not None:
        return words, paths
    for place, word in enumerate(words):
        if Path(word).exists() and not revisions.find(project.repository, word, "tree"):
            return words[:place], words[place:]
    return words, ()


def config_here() -> Config:
    """Of the repository around the current folder, or else of that folder."""
    try:
        root = Project.find().repository.root
    except BinocError:
        root = Path.cwd()
    return config_in(root) or Config()
