"""Join a file with those beside it that hold part of its content, such as a database's log."""

from __future__ import annotations

import contextlib
import copy
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from binoc_vcs.sdk.items import Item, UnavailableError, UnreadableError, beside, sidecar_name
from binoc_vcs.sdk.rules import Descriptor


class Sidecars:
    """Which files go together, by their names and as the parsers declare."""

    def __init__(self, parsers: Iterable[Descriptor]) -> None:
        self._parsers = [parser for parser in parsers if parser.sidecars]
        self._endings = tuple(ending for parser in self._parsers for ending in parser.sidecars)

    def attach(self, items: Sequence[Item]) -> Sequence[Item]:
        """The items of one folder, each knowing its sidecars. A sidecar also stays an item."""
        files = [item for item in items if item.kind == "file"]
        candidates = [item for item in files if item.name.lower().endswith(self._endings)]
        by_name = {_plain(item.name): item for item in files} if candidates else {}
        sidecars: dict[Item, dict[str, Item]] = defaultdict(dict)
        owners: dict[Item, str] = {}
        for item in candidates:
            for name, ending in self._owners(item.name):
                if owner := by_name.get(_plain(name)):
                    sidecars[owner][ending], owners[item] = item, owner.name
                    break
        if not owners:
            return items
        return [joined(item, sidecars.get(item, {}), owners.get(item)) for item in items]

    def attach_from_disk(self, left: Item, right: Item) -> tuple[Item, Item]:
        """Two files that are compared on their own, with the sidecars that lie beside them.

        If one was copied away from the files that share its stem, it has not lost them.
        """
        old, new = (self._on_disk(item) for item in (left, right))
        if not (old and new):
            old, new = ({e: s for e, s in side.items() if e[0] != "."} for side in (old, new))
        return joined(left, old), joined(right, new)

    def is_sidecar(self, name: str) -> bool:
        return any(self._owners(name))

    def family(self, path: str) -> str | None:
        """What the paths of a file and its sidecars share. None for a file of any other kind."""
        owner = next((name for name, _ in self._owners(path)), path)
        return posixpath.splitext(owner)[0] if self.endings(owner) else None

    def endings(self, name: str) -> list[str]:
        """Those of the sidecars that a file may have."""
        selecting = (p for p in self._parsers if name.lower().endswith(p.suffixes))
        return [ending for parser in selecting for ending in parser.sidecars]

    def names(self, name: str) -> list[str]:
        """The names that a file's sidecars would have. A pattern gives patterns."""
        return [sidecar_name(name, ending) for ending in self.endings(name)]

    def _owners(self, name: str) -> Iterator[tuple[str, str]]:
        """The names of the files of which this may be a sidecar, each with its ending."""
        for parser in self._parsers if name.lower().endswith(self._endings) else ():
            for ending in filter(name.lower().endswith, parser.sidecars):
                stem = name[: -len(ending)]
                if ending.startswith("."):
                    yield from ((stem + suffix, ending) for suffix in parser.suffixes)
                elif stem.lower().endswith(parser.suffixes):
                    yield stem, ending

    def _on_disk(self, item: Item) -> dict[str, Item]:
        endings = self.endings(item.name) if item.kind == "file" else []
        with contextlib.suppress(UnreadableError, UnavailableError, OSError):  # its parser says so
            return {ending: found for ending in endings if (found := beside(item, ending))}
        return {}


def _plain(name: str) -> str:
    """Programs differ in the letter case that they give to extensions."""
    stem, extension = posixpath.splitext(name)
    return stem + extension.lower()


def joined(item: Item, sidecars: Mapping[str, Item], owner: str | None = None) -> Item:
    """An item that knows its sidecars, or the name of the file that it belongs to."""
    if not (sidecars or owner):
        return item
    own = copy.copy(item)  # another snapshot may share the item
    own.sidecars, own.belongs_to = dict(sidecars), owner
    return own
