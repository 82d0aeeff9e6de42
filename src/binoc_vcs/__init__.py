"""Says what changed in the data between two revisions. The names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from binoc_vcs.api import (
        BinocError,
        Changeset,
        DiffNode,
        blame,
        changelog,
        diff,
        extract,
        load,
        log,
        render,
    )

__all__ = [
    "BinocError",
    "Changeset",
    "DiffNode",
    "blame",
    "changelog",
    "diff",
    "extract",
    "load",
    "log",
    "render",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that a command pays only for what it needs."""
    if name not in __all__:
        raise AttributeError(f"module 'binoc_vcs' has no attribute '{name}'")
    return getattr(import_module("binoc_vcs.api"), name)
