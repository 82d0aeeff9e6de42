"""`git binoc-diff`: which snapshots the arguments mean."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from binoc_vcs.changeset.model import Changeset
from binoc_vcs.changeset.paths import parent
from binoc_vcs.config import load
from binoc_vcs.config.model import Config
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.sdk import Diagnostic
from binoc_vcs.sdk.words import series
from binoc_vcs.sources import disk, git
from binoc_vcs.sources.dvc.resolve import resolve_all
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import Snapshot
from binoc_vcs.workflows import idle
from binoc_vcs.workflows.comparison import Comparison
from binoc_vcs.workflows.project import Project, config_in

_log = logging.getLogger(__name__)


def of_revisions(
    project: Project,
    names: Sequence[str],
    paths: Sequence[str] = (),
    *,
    staged: bool = False,
    config: Path | None = None,
    key: Sequence[str] = (),
) -> Comparison:
    repository = project.repository
    left, right = snapshots(project, names, staged=staged)
    comparison = Comparison.of(project, left, right, load.from_file(config))
    pathspec = Pathspec.parse(paths, repository.prefix, repository.work_tree)
    return replace(comparison, key=tuple(key), pathspec=pathspec.of_data())


def of_paths(
    paths: Sequence[str | Path], *, config: Path | None = None, key: Sequence[str] = ()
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
        comparisons.append(Comparison(None, left, right, new, old, tuple(key)))
    return comparisons


def explain(comparison: Comparison, spread: Map = map, *, identify: bool = True) -> Changeset:
    """The changeset, with warnings: of what matched nothing, and of what may not be deleted."""
    changeset = comparison.changeset(spread, identify=identify)
    warnings = [*idle.warnings(comparison, changeset), *_taken_as_deleted(comparison, changeset)]
    for warning in warnings:
        _log.warning("%s.", warning.message)
    return replace(changeset, diagnostics=(*changeset.diagnostics, *warnings))


def _taken_as_deleted(comparison: Comparison, changeset: Changeset) -> Iterator[Diagnostic]:
    """DVC data that was fetched and never checked out looks just like data that was deleted."""
    if not (comparison.right.live and comparison.objects):
        return
    gone = [node.path for node in changeset.root.walk() if node.action == "remove" and node.summary]
    if not gone:
        return
    recorded = resolve_all(comparison.objects.repository, comparison.right)
    absent = dict.fromkeys(filter(recorded.may_have, gone))
    if tops := [path for path in absent if parent(path) not in absent]:
        message = (
            f"DVC data that is not in the workspace was taken as deleted: {series(tops)}. "
            "If it was never checked out, run `dvc checkout`"
        )
        yield Diagnostic("warning", "binoc.deletion_assumed", message)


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
