"""Functions of the whole product that its lower layers offer to users, found by entry point."""

from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any


def load(name: str) -> Callable[..., Any]:
    helper: Callable[..., Any] = entry_points(group="binoc_vcs.helpers")[name].load()
    return helper
