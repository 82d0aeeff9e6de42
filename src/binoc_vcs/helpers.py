"""What is found by entry point: packs, renderers, and helpers that the lower layers offer.

`importlib.metadata` takes a tenth of a small comparison to load and search. So the folders of
`sys.path` are read here, and that module serves only where packages lie inside an archive.
"""

import os.path
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from binoc_vcs.frozen import frozen

_PREFIX = "binoc_vcs."


@frozen
class EntryPoint:
    group: str
    name: str
    value: str
    """Such as `package.module:object`."""

    def load(self) -> Any:
        module, *attributes = re.findall(r"[\w.]+", self.value.partition("[")[0])
        path = attributes[0].split(".") if attributes else []
        return reduce(getattr, path, import_module(module))


def group(name: str) -> dict[str, EntryPoint]:
    """The installed entry points of the group `binoc_vcs.NAME`. Of two namesakes, the first."""
    return {entry.name: entry for entry in reversed(_installed()) if entry.group == _PREFIX + name}


def load(name: str) -> Callable[..., Any]:
    """A function of the whole product that a lower layer offers to users."""
    helper: Callable[..., Any] = group("helpers")[name].load()
    return helper


@cache
def _installed() -> list[EntryPoint]:
    if any(map(os.path.isfile, sys.path)):
        from importlib.metadata import distributions

        found = [(each.name or "", each.read_text("entry_points.txt")) for each in distributions()]
    else:
        found = [each for folder in sys.path for each in _distributions_in(Path(folder))]
    # A distribution hides any other of its name that comes later on the path.
    texts = {re.sub(r"[-_.]+", "_", name).lower(): text for name, text in reversed(found)}
    return [entry for text in reversed(texts.values()) if text for entry in _declared(text)]


def _distributions_in(folder: Path) -> Iterator[tuple[str, str | None]]:
    """The name of each distribution, and the text that declares its entry points."""
    for metadata in folder.glob("*-info"):
        try:
            text = (metadata / "entry_points.txt").read_text("utf-8", "replace")
        except OSError:
            text = None
        yield metadata.stem.partition("-")[0], text


def _declared(text: str) -> Iterator[EntryPoint]:
    section = ""
    for line in map(str.strip, text.splitlines() if _PREFIX in text else ()):
        name, equals, value = line.partition("=")
        if line.startswith("["):
            section = line.strip("[]")
        elif equals and not line.startswith("#"):
            yield EntryPoint(section, name.strip(), value.strip())
