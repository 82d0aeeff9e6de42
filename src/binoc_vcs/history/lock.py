"""One writer at a time for a working tree's changelog, and so for its releases."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from binoc_vcs.errors import BinocError
from binoc_vcs.git.hooks import RELEASING
from binoc_vcs.git.repository import Repository

_PATIENCE = 60
"""Seconds to wait for another writer, which may be running the user's hooks."""


@contextmanager
def changelog_lock(repository: Repository) -> Iterator[None]:
    """The operating system holds the lock, so a killed writer leaves none behind."""
    if RELEASING in os.environ:  # a hook of the release that holds it
        yield
        return
    from filelock import FileLock, Timeout

    folder = repository.git_dir / "binoc"
    folder.mkdir(exist_ok=True)
    try:
        held = FileLock(folder / "changelog.mutex").acquire(_PATIENCE)
    except Timeout as error:
        raise BinocError(
            "Another `git binoc` is writing the changelog or making a release here. "
            "Run this again when it has finished."
        ) from error
    with held:
        yield
