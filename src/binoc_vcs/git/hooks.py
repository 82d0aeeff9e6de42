"""What hooks need to know of the git command that runs them."""

from binoc_vcs.git.repository import Repository

RELEASING = "BINOC_VCS_RELEASING"
"""Set in the environment of the hooks that a release runs, so that our own stand back."""
REPLAYS = ("rebase-merge", "rebase-apply", "sequencer")
"""The folders that git keeps in its directory while it replays commits."""


def replaying(repository: Repository) -> bool:
    """Whether git is in the middle of a rebase or the like, which hooks must not slow down."""
    return any((repository.git_dir / name).exists() for name in REPLAYS)
