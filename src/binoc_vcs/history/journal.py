"""What a release has done so far, from which it can be finished or undone."""

from __future__ import annotations

import json
import logging
import shutil
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path

from binoc_vcs import atomic
from binoc_vcs.errors import BinocError
from binoc_vcs.git import notes, refs, revisions
from binoc_vcs.git.repository import GitError, Repository, decode, encode, native
from binoc_vcs.history.changelog_file import ChangelogFile

_log = logging.getLogger(__name__)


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
        scratch_folder(repository).mkdir(parents=True, exist_ok=True)
        atomic.write(_folder(repository) / "journal.json", json.dumps(asdict(self)).encode())

    @property
    def ref(self) -> str:
        return f"refs/tags/{self.tag}"


def settle(repository: Repository, journal: Journal, *, interrupted: bool = False) -> bool:
    """Finish a release or undo it, touching only what is still as it left it. True if it stands.

    `interrupted` says that an earlier run made the journal, so the user may have worked since.
    """
    shutil.rmtree(scratch_folder(repository), ignore_errors=True)  # first, as the disk may be full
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
        refs.move(repository, [refs.RefMove(journal.ref, journal.tag_object, None)], "git binoc")
    now, retries = index_entries(repository, journal.stale_entries), refs.Retries()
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


def index_entries(repository: Repository, paths: Collection[str]) -> dict[str, str]:
    """The mode, id and stage of each path in the user's index; "" for one that is not there."""
    listing = repository.run("ls-files", "--stage", "-z", "--", *(f":(literal){p}" for p in paths))
    rows = (row.partition("\t") for row in decode(listing).split("\0"))
    found = {path: entry for entry, _, path in rows}
    return {path: found.get(path, "") for path in paths}


def _folder(repository: Repository) -> Path:
    return repository.git_dir / "binoc" / "release"


def scratch_folder(repository: Repository) -> Path:
    """For the working files of a release. `settle` removes it."""
    return _folder(repository) / "scratch"
