"""Data that went from git to DVC or back, for tools that are given files and no revisions.

They see only half of such a move, and must not call it new or removed.
"""

import contextlib
import hashlib
from collections.abc import Sequence

from binoc_vcs import atomic
from binoc_vcs.changeset import paths
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import Repository, decode
from binoc_vcs.sources.dvc.pointers import SUFFIX

NOTICE = "moved between git and DVC at some point; `git binoc-diff` compares across such a move"
_ADDED_OR_DELETED = ("--name-status", "-z", "--no-renames", "--diff-filter=AD")
_EVERY_COMMIT = ("--exclude=refs/notes/*", "--all")


def handed_over(repository: Repository, file: str, *, added: bool) -> bool:
    """Whether a file that came to git or left it has a pointer that once did the opposite."""
    found = _ever(repository, "D" if added else "A")
    return any(path + SUFFIX in found for path in (file, *paths.ancestors(file)))


def taken_over(repository: Repository, outputs: Sequence[str], *, added: bool) -> set[str]:
    """The DVC outputs, of some that came or went, whose files in git once did the opposite."""
    found = _ever(repository, "D" if added else "A") if outputs else set()
    return set(outputs) & {p for file in found for p in (file, *paths.ancestors(file))}


def _ever(repository: Repository, status: str) -> set[str]:
    """The files that any commit, or what is staged, added ("A") or deleted ("D")."""
    if not repository.ask("ls-files", "--", f"*{SUFFIX}/config"):  # no DVC here
        return set()
    listed = _history(repository) + repository.run("diff", "--cached", *_ADDED_OR_DELETED)
    fields = decode(listed).split("\0")
    return {file for said, file in zip(fields[::2], fields[1::2], strict=False) if said == status}


def _history(repository: Repository) -> bytes:
    """What all commits added and deleted.

    git starts a tool anew for each file of a diff, so the list is kept until a ref moves.
    """
    shallow = repository.common_dir / "shallow"
    state = repository.run("rev-parse", *_EVERY_COMMIT, "--revs-only", "HEAD")
    state += shallow.read_bytes() if shallow.exists() else b""
    stamp = hashlib.sha256(state).hexdigest().encode()
    kept = repository.git_dir / "binoc" / "added-and-deleted"
    with contextlib.suppress(OSError):
        if (text := kept.read_bytes()).startswith(stamp):
            return text.removeprefix(stamp)
    options = ("--format=", "--no-show-signature", *_ADDED_OR_DELETED)
    listed = repository.run("log", *_EVERY_COMMIT, *options)
    with contextlib.suppress(OSError, BinocError):  # the repository may be read-only
        kept.parent.mkdir(exist_ok=True)
        atomic.write(kept, stamp + listed)
    return listed
