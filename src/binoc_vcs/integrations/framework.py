"""What a hook can learn of the pre-commit framework that runs it."""

from __future__ import annotations

import os

from binoc_vcs.git.repository import Repository
from binoc_vcs.integrations import hooks

_GATE = "binoc-gate"
_STAGE = "commit-msg"


def in_commit() -> bool:
    """Whether the framework runs this process for `git commit`, and not for `pre-commit run`."""
    return "PRE_COMMIT" in os.environ and "GIT_INDEX_FILE" in os.environ


def gate_follows(repository: Repository) -> bool:
    """Whether the gate is sure to run again for this commit, when there is a message."""
    if hooks.has_gate(repository):
        return True
    script = repository.git_path(f"hooks/{_STAGE}")
    if not (os.access(script, os.X_OK) and b"hook-impl" in script.read_bytes()):
        return False
    return _GATE not in map(str.strip, os.environ.get("SKIP", "").split(",")) and _lists(repository)


def _lists(repository: Repository) -> bool:
    """Whether the framework's config has the gate, at the stage that has a message."""
    import yaml

    try:
        config = yaml.safe_load((repository.root / ".pre-commit-config.yaml").read_bytes())
        listed = [hook for repo in config["repos"] for hook in repo["hooks"]]
        return any(h["id"] == _GATE and _STAGE in h.get("stages", [_STAGE]) for h in listed)
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return False
