"""Exchange notes with a remote. Nothing is forced, and every line of both sides is kept."""

import contextlib
import uuid

from binoc_vcs.git import notes, refs, revisions
from binoc_vcs.git.notes import REF, Notes
from binoc_vcs.git.objects import Objects
from binoc_vcs.git.repository import GitError, Repository


def sync(objects: Objects, remote: str) -> tuple[bool, bool]:
    """Merge the remote's notes with ours and push. Returns whether we received and sent any.

    When others push first, it starts again from their notes. Each such round means that one of
    them is done, so it ends.
    """
    repository, retries = objects.repository, refs.Retries()
    theirs, received = _fetch(repository, remote), False
    while True:
        received |= theirs is not None and _merge(objects, theirs)
        ours = revisions.find(repository, REF)
        if ours in (None, theirs):
            return received, False
        try:
            repository.run("push", "--no-verify", "--", remote, f"{ours}:{REF}", online=True)
            return received, True
        except GitError as error:
            retries.pause()
            seen, theirs = theirs, _fetch(repository, remote)
            if not retries.allow(error, overtaken=theirs != seen):
                raise GitError(
                    f"{remote} did not take the notes, which are all kept here. {error}"
                ) from error


def _fetch(repository: Repository, remote: str) -> str | None:
    """The tip of the remote's notes, if it has any."""
    if not repository.run("ls-remote", "--", remote, REF, online=True):
        return None
    incoming = f"refs/binoc/incoming-{uuid.uuid4().hex}"
    # An empty refmap keeps a configured `+refs/notes/*` from overwriting our unpushed notes.
    options = ("--no-tags", "--refmap=", "--no-write-fetch-head", "--no-filter")
    try:
        repository.run("fetch", *options, "--", remote, f"+{REF}:{incoming}", online=True)
        return revisions.resolve(repository, incoming)
    finally:
        repository.ask("update-ref", "-d", incoming)


def _merge(objects: Objects, theirs: str) -> bool:
    """Make our notes descend from theirs. Returns False if they did already."""
    repository = objects.repository
    ours = revisions.find(repository, REF)
    base = ours and repository.ask("merge-base", ours, theirs)
    if base == theirs:
        return False
    if base == ours:
        with contextlib.suppress(GitError):  # another writer came first: merge instead
            refs.move(repository, [refs.RefMove(REF, theirs, ours)], "git binoc sync")
            return True
    incoming, known = Notes(objects, theirs), Notes(objects).files
    changed = (commit for commit, files in incoming.files.items() if files != known.get(commit))
    lines = {commit: incoming.lines(commit) for commit in changed}
    notes.add(objects, lines, merged=theirs, reason="git binoc sync")
    return True
