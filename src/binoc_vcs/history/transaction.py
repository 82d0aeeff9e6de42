"""A release happens whole or not at all.

The changelog file is written, and the commit and the tag are made, while no ref moves. Then one
transaction moves the branch, the tag and the notes, if the branch is still where it was compared.
A journal is saved before each of the two. From it `settle` finishes a release whose refs moved, or
undoes one whose refs did not: at once after a failure, and in the next run after a kill.
"""

from __future__ import annotations

import contextlib
import json
import logging
import shutil
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.errors import BinocError
from binoc_vcs.git import hooks, notes, refs, revisions, unpublished
from binoc_vcs.git.objects import Objects
from binoc_vcs.git.repository import GitError, Repository, decode, encode, native
from binoc_vcs.history.changelog_file import ChangelogFile, Entry

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Plan:
    tag: str
    head: str
    """The commit that was compared."""
    file: ChangelogFile
    entry: Entry
    older: Sequence[str]
    """The earlier releases, newest first."""
    summary: str
    """The tag's message below its subject."""
    note_for: Callable[[str], notes.Lines]
    """Gives the note for the release commit, or raises to refuse that commit."""


@dataclass
class Journal:
    """What a release has done or is about to do."""

    tag: str
    head: str
    entry: str
    path: str
    """The changelog file, from the top of the working tree."""
    before: str | None
    """The file's content before the release, or None if there was no file."""
    after: str
    commit: str = ""
    tag_object: str = ""
    stale_entries: dict[str, str] = field(default_factory=dict)
    """By path, the entries of the user's index that the commit makes out of date."""

    @classmethod
    def left_in(cls, repository: Repository) -> Journal | None:
        """The journal of a release that is under way or was interrupted."""
        file = _folder(repository) / "journal.json"
        return cls(**json.loads(file.read_bytes())) if file.exists() else None

    def save(self, repository: Repository) -> None:
        _scratch(repository).mkdir(parents=True, exist_ok=True)
        atomic.write(_folder(repository) / "journal.json", json.dumps(asdict(self)).encode())

    @property
    def ref(self) -> str:
        return f"refs/tags/{self.tag}"


def publish(objects: Objects, plan: Plan) -> None:
    """Write, commit, tag and note the release. The caller holds the changelog lock."""
    repository, old = objects.repository, plan.file
    new = old.with_entries({plan.tag: plan.entry}, [plan.tag, *plan.older])
    before = decode(old.data) if old.path.exists() else None
    journal = Journal(plan.tag, plan.head, plan.entry.text, old.name, before, decode(new.data))
    try:
        _refuse_if_overtaken(repository, journal)
        shutil.rmtree(_folder(repository), ignore_errors=True)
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


def settle(repository: Repository, journal: Journal, *, interrupted: bool = False) -> bool:
    """Finish a release or undo it, touching only what is still as it left it. True if it stands.

    `interrupted` says that an earlier run made the journal, so the user may have worked since.
    """
    shutil.rmtree(_scratch(repository), ignore_errors=True)  # first, as the disk may be full
    try:
        _remove_own_locks(repository, journal)
        tag = refs.value(repository, journal.ref)
        moved_on = revisions.resolve(repository, "HEAD") != journal.head
        stands = _is_on_a_branch(repository, journal) or bool(interrupted and tag and moved_on)
        if stands:
            _finish(repository, journal, tagged=tag is not None)
        else:
            if tag == journal.tag_object:
                repository.run("update-ref", "-d", journal.ref, tag)
            _withdraw_block(repository, journal, spare_edits=interrupted)
    except (BinocError, OSError) as error:
        raise BinocError(
            f"The release {journal.tag} was left half done. {error}\n"
            f"Mend that, then run `git binoc release {journal.tag}` again to finish it."
        ) from error
    shutil.rmtree(_folder(repository), ignore_errors=True)
    return stands


def _make_objects(repository: Repository, journal: Journal, summary: str) -> None:
    subject, scratch = f"Release {journal.tag}", _scratch(repository)
    commit = unpublished.commit(repository, journal.head, journal.path, subject, scratch)
    message = f"{subject}\n\n{summary}"
    journal.commit = commit
    journal.tag_object = unpublished.tag(repository, journal.tag, commit, message, scratch)
    # A hook may have added files to the commit. What the user has staged of them stays staged.
    committed = _paths(repository, "diff-tree", "-r", journal.head, commit)
    staged = _paths(repository, "diff-index", "--cached", journal.head)
    journal.stale_entries = _index_entries(repository, committed - staged | {journal.path})


def _move_refs(objects: Objects, journal: Journal, lines: notes.Lines) -> None:
    repository = objects.repository
    if (lock := Path(f"{repository.git_path('index')}.lock")).exists():
        raise BinocError(
            f"Another git command is at work, as {lock} exists. Let it finish, or remove that "
            "file if none is. Nothing was released."
        )
    moves = [
        refs.Move(journal.ref, journal.tag_object, None),
        refs.Move("HEAD", journal.commit, journal.head),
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


def _remove_own_locks(repository: Repository, journal: Journal) -> None:
    """Clear up after a git that was killed in the transaction.

    It locks the branch last and writes the new commit into that lock, which proves whose they are.
    """

    def lock(ref: str) -> Path:
        return (repository.git_dir if ref == "HEAD" else repository.common_dir) / native(
            f"{ref}.lock"
        )

    branch = repository.text("rev-parse", "--symbolic-full-name", "HEAD")
    holds = lock(branch).read_text("ascii").strip() if lock(branch).exists() else None
    if journal.commit and holds == journal.commit:
        for ref in (notes.REF, journal.ref, "HEAD", branch):
            lock(ref).unlink(missing_ok=True)


def _is_on_a_branch(repository: Repository, journal: Journal) -> bool:
    since = ("--ignore-missing", "HEAD", "--branches", f"^{journal.head}", "--")
    return bool(journal.commit) and journal.commit in repository.text("rev-list", *since).split()


def _finish(repository: Repository, journal: Journal, *, tagged: bool) -> None:
    if not tagged:
        refs.move(repository, [refs.Move(journal.ref, journal.tag_object, None)], "git binoc")
    now, retries = _index_entries(repository, journal.stale_entries), refs.Retries()
    stale = [f":(literal){path}" for path, was in journal.stale_entries.items() if now[path] == was]
    while stale:
        try:
            repository.run("reset", "--quiet", "HEAD", "--", *stale)
            return
        except GitError as error:
            retries.pause()
            if not retries.allow(error, overtaken=False):
                raise


def _withdraw_block(repository: Repository, journal: Journal, *, spare_edits: bool) -> None:
    """Take the release's block out of the changelog, and keep what was written around it since."""
    path = repository.root / native(journal.path)
    atomic.remove_drafts(path)
    if not path.exists():
        return
    contents = encode(journal.before or ""), encode(journal.after), path.read_bytes()
    before, after, now = (ChangelogFile(repository.root, journal.path, data) for data in contents)
    if now == after and journal.before is None:
        path.unlink()
    elif now == after:
        before.save()
    elif (block := now.block(journal.tag)) not in (b"", before.block(journal.tag)):
        if spare_edits and block != after.block(journal.tag):
            _log.warning("The block for %s in %s was edited, so it stays.", journal.tag, path.name)
        else:
            now.with_block(journal.tag, before.block(journal.tag)).save()


def _paths(repository: Repository, *diff: str) -> set[str]:
    listing = repository.run(diff[0], "--name-only", "-z", "--no-renames", *diff[1:], "--")
    return set(decode(listing).split("\0")) - {""}


def _index_entries(repository: Repository, paths: Collection[str]) -> dict[str, str]:
    """The mode, id and stage of each path in the user's index; "" for one that is not there."""
    listing = repository.run("ls-files", "--stage", "-z", "--", *(f":(literal){p}" for p in paths))
    rows = (row.partition("\t") for row in decode(listing).split("\0"))
    found = {path: entry for entry, _, path in rows}
    return {path: found.get(path, "") for path in paths}


def _folder(repository: Repository) -> Path:
    return repository.git_dir / "binoc" / "release"


def _scratch(repository: Repository) -> Path:
    return _folder(repository) / "scratch"
