"""`git binoc record`, `diff --note` and `sync`."""

from __future__ import annotations

import logging

from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.git import notes, revisions
from binoc_vcs.history import store
from binoc_vcs.history.store import NoteStore, Outcome, Step

_log = logging.getLogger(__name__)
_REPLAYING = ("rebase-merge", "rebase-apply", "sequencer")


def record(
    project: Project, revision: str = "HEAD", *, whole: bool = False, executor: Map = map
) -> Outcome:
    """One commit, a range, or with `whole` the history up to a commit."""
    selection = revisions.selection(project.repository, revision)
    if len(selection) == 1 and not whole:
        selection = ["-1", *selection]
    return NoteStore(project, executor).record(store.commit_steps(project, selection))


def note(project: Project, comparison: Comparison, executor: Map = map) -> None:
    """Record what two revisions differ by, on the second."""
    if not (comparison.left.tree and comparison.right.commit):
        raise BinocError("--note needs two commits. Commit first, then name both.")
    if NoteStore(project, executor).record([Step(comparison.left, comparison.right)]).incomplete:
        _log.warning("No note was written, as the changeset is incomplete.")


def replaying(project: Project) -> bool:
    """Whether git is in the middle of a rebase or the like, which hooks must not slow down."""
    return any((project.repository.git_dir / name).exists() for name in _REPLAYING)


def sync(project: Project, remote: str | None) -> tuple[str, bool, bool]:
    """The remote that was used, and whether notes were received and sent."""
    repository = project.repository
    remotes = repository.text("remote").split()
    if remote is None:
        branch = repository.ask("symbolic-ref", "--short", "HEAD")
        choices = (repository.config(f"branch.{branch}.remote"), "origin", *remotes[:1])
        remote = next((name for name in choices if name in remotes), None)
    if remote is None:
        raise BinocError("This repository has no remote. Add one with `git remote add`.")
    return remote, *notes.sync(project.objects, remote)
