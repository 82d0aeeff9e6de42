"""Move refs by compare-and-swap, several at once, and wait for others who do the same."""

import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from binoc_vcs.git.repository import GitError, Repository, encode

PATIENCE = 10.0
"""Seconds to wait for a ref that stays locked and does not move. Its lock is then left over."""
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0
"""Seconds. The pause doubles with each try, so that many writers soon spread out."""


class RefMove(NamedTuple):
    ref: str
    new: str
    old: str | None
    """What the ref must still hold. None means that it must not exist."""


def move(repository: Repository, moves: Sequence[RefMove], reason: str) -> None:
    """Make all the moves, or none of them if any ref no longer holds what is expected."""
    orders = (f"update {r} {new} {old}" if old else f"create {r} {new}" for r, new, old in moves)
    # Between `start` and `commit`, git does nothing with orders that were cut short.
    script = "\n".join(["start", *orders, "commit", ""])
    repository.run("update-ref", "-m", reason, "--stdin", stdin=encode(script))


def value(repository: Repository, ref: str) -> str | None:
    """What a ref holds, or None. A failure of git is raised, and never taken for an absent ref."""
    listing = repository.text("for-each-ref", "--format=%(refname) %(objectname)", ref)
    return dict(line.split(" ") for line in listing.splitlines()).get(ref)


class Retries:
    """Decides whether a write that git refused is worth another try."""

    def __init__(self) -> None:
        self._pause = _FIRST_PAUSE
        self._progress = time.monotonic()

    def pause(self) -> None:
        time.sleep(random.uniform(0, self._pause))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)

    def allow(self, error: GitError, *, overtaken: bool) -> bool:
        """Yes if another writer came first, or has held a lock for only a short while."""
        if overtaken:
            self._progress = time.monotonic()
            return True
        # git translates its message, but not the name of the lock file in it.
        return ".lock" in str(error) and time.monotonic() - self._progress < PATIENCE
