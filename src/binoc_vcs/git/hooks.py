"""Run the user's hooks, and tell our own what git is in the middle of."""

import os
import re
import shlex

from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import GitError, Repository, decode

RELEASING = "BINOC_VCS_RELEASING"
"""Set in the environment of the hooks that a release runs, so that our own stand back."""
REPLAYS = ("rebase-merge", "rebase-apply", "sequencer")
"""The folders that git keeps in its directory while it replays commits."""
UNSPLIT = {"core.splitIndex": "false"}
"""For work on a copy of the index. Writing it split could expire the user's shared index."""
_HAS_HOOK_RUN = (2, 36)
"""The first version of git with `git hook run`."""


def replaying(repository: Repository) -> bool:
    """Whether git is in the middle of a rebase or the like, which hooks must not slow down."""
    return any((repository.git_dir / name).exists() for name in REPLAYS)


def run(repository: Repository, name: str, *arguments: str) -> None:
    """Run one of the user's commit hooks for a release, if there is one. Raises if it fails."""
    config = dict(UNSPLIT)
    if _git_version(repository) >= _HAS_HOOK_RUN:
        command = ["hook", "run", "--ignore-missing", name, "--"]
    elif os.access(script := repository.git_path(f"hooks/{name}"), os.X_OK):
        config["alias.binoc-hook"] = f"!{shlex.quote(decode(os.fsencode(script)))}"
        command = ["binoc-hook"]
    else:
        return
    env = {RELEASING: "1", "GIT_EDITOR": ":"}
    try:
        repository.run(*command, *arguments, env=env, config=config, online=True)
    except GitError as error:
        said = str(error).partition(": ")[2]
        raise BinocError(f"The {name} hook failed.\n{said}".rstrip()) from error


def _git_version(repository: Repository) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", repository.text("version"))[:2]))
