"""A release happens whole or not at all.

The changelog file is written, and the commit and the tag are made, while no ref moves. Then one
transaction moves the branch, the tag and the notes, if the branch is still where it was compared.
A journal is saved before each of the two. From it `settle` finishes a release whose refs moved, or
undoes one whose refs did not: at once after a failure, and in the next run after a kill.
"""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from binoc_vcs.errors import BinocError
from binoc_vcs.git import hooks, notes, refs, revisions, unpublished
from binoc_vcs.git.objects import Objects
from binoc_vcs.git.repository import GitError, Repository, decode
from binoc_vcs.history.changelog_file import ChangelogEntry, ChangelogFile
from binoc_vcs.history.journal import Journal, index_entries, scratch_folder, settle


@dataclass(frozen=True, kw_only=True)
class ReleasePlan:
    tag: str
    head: str
    """The commit that was compared."""
    file: ChangelogFile
    entry: ChangelogEntry
    older: Sequence[str]
    """The earlier releases, newest first."""
    summary: str
    """The tag's message below its subject."""
    note_for: Callable[[str], notes.Lines]
    """Gives the note for the release commit, or raises to refuse that commit."""


def publish(objects: Objects, plan: ReleasePlan) -> None:
    """Write, commit, tag and note the release. The caller holds the changelog lock."""
    repository, old = objects.repository, plan.file
    new = old.with_entries({plan.tag: plan.entry}, [plan.tag, *plan.older])
    before = decode(old.data) if old.path.exists() else None
    journal = Journal(plan.tag, plan.head, plan.entry.text, old.name, before, decode(new.data))
    try:
        _refuse_if_overtaken(repository, journal)
        shutil.rmtree(scratch_folder(repository), ignore_errors=True)
        journal.save(repository)
        new.save()
        _make_objects(repository, journal, plan.summary)
        lines = plan.note_for(journal.commit)
        journal.save(repository)
        _move_refs(objects, journal, lines)
        settle(repository, journal)
    except BaseException as error:
        # git may have moved the refs before it failed, and then the release stands.
        if not settle(repository, journal) or not isinstance(error, Exception):
            raise
    with contextlib.suppress(BinocError):  # as in git, this hook has no say
        hooks.run(repository, "post-commit")


def _make_objects(repository: Repository, journal: Journal, summary: str) -> None:
    subject, scratch = f"Release {journal.tag}", scratch_folder(repository)
    commit = unpublished.commit(repository, journal.head, journal.path, subject, scratch)
    message = f"{subject}\n\n{summary}"
    journal.commit = commit
    journal.tag_object = unpublished.tag(repository, journal.tag, commit, message, scratch)
    # A hook may have added files to the commit. What the user has staged of them stays staged.
    committed = _paths(repository, "diff-tree", "-r", journal.head, commit)
    staged = _paths(repository, "diff-index", "--cached", journal.head)
    journal.stale_entries = index_entries(repository, committed - staged | {journal.path})


def _move_refs(objects: Objects, journal: Journal, lines: notes.Lines) -> None:
    repository = objects.repository
    if (lock := Path(f"{repository.git_path('index')}.lock")).exists():
        raise BinocError(
            f"Another git command is at work, as {lock} exists. Let it finish, or remove that "
            "file if none is. Nothing was released."
        )
    moves = [
        refs.RefMove(journal.ref, journal.tag_object, None),
        refs.RefMove("HEAD", journal.commit, journal.head),
    ]
    try:
        notes.add(objects, lines, together=moves, reason=f"git binoc release {journal.tag}")
    except GitError:
        _refuse_if_overtaken(repository, journal)
        raise


def _refuse_if_overtaken(repository: Repository, journal: Journal) -> None:
    if revisions.resolve(repository, "HEAD") != journal.head:
        raise BinocError(
            f"HEAD moved while {journal.tag} was being prepared, so nothing was released. "
            "Run the release again, to cover the new commits."
        )


def _paths(repository: Repository, *diff: str) -> set[str]:
    listing = repository.run(diff[0], "--name-only", "-z", "--no-renames", *diff[1:], "--")
    return set(decode(listing).split("\0")) - {""}
