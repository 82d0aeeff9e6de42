"""`git binoc record`, which `diff --note` also uses."""

from __future__ import annotations

import logging

from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.history.steps import Step, commit_steps
from binoc_vcs.history.store import NoteStore, RecordCounts

_log = logging.getLogger(__name__)


def record(
    project: Project, revision: str = "HEAD", *, whole: bool = False, executor: Map = map
) -> RecordCounts:
    """One commit, a range, or with `whole` the history up to a commit."""
    selection = revisions.selection(project.repository, revision)
    if len(selection) == 1 and not whole:
        selection = ["-1", *selection]
    return NoteStore(project, executor).record(commit_steps(project, selection))


def note(project: Project, comparison: Comparison, executor: Map = map) -> None:
    """Record what two revisions differ by, on the second."""
    if not (comparison.left.tree and comparison.right.commit):
        raise BinocError("--note needs two commits. Commit first, then name both.")
    if NoteStore(project, executor).record([Step(comparison.left, comparison.right)]).incomplete:
        _log.warning("No note was written, as the changeset is incomplete.")
