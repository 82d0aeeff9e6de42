"""What is found by entry point: packs, renderers, and helpers that the lower layers offer."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any


def group(name: str) -> EntryPoints:
    """The installed entry points of the group `binoc_vcs.NAME`."""
    found: EntryPoints = _installed().select(group=f"binoc_vcs.{name}")
    return found


def load(name: str) -> Callable[..., Any]:
    """A function of the whole product that a lower layer offers to users."""
    helper: Callable[..., Any] = group("helpers")[name].load()
    return helper


@cache
def _installed() -> Any:
    """Each search reads a file of every installed package, so there is only one."""
    return entry_points()
