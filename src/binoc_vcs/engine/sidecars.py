"""Join a file with those beside it that hold part of its content, such as a database's log."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterable, Mapping, Sequence

from binoc_vcs.sdk.items import Item, UnavailableError, UnreadableError, beside
from binoc_vcs.sdk.rules import Descriptor


def attach(items: Sequence[Item], parsers: Iterable[Descriptor]) -> Sequence[Item]:
    """The items of one folder, each knowing its sidecars. A sidecar also stays an item."""
    found: dict[str, dict[str, Item]] = {}
    for parser in parsers:
        for ending in parser.sidecars:
            for item in items:
                if item.name.endswith(ending) and item.kind == "file" and _is_sidecar(item, parser):
                    found.setdefault(item.name.removesuffix(ending), {})[ending] = item
    return [_joined(item, found.get(item.name, {})) for item in items] if found else items


def attach_from_disk(item: Item, parsers: Iterable[Descriptor]) -> Item:
    """A file that is compared on its own, with the sidecars that lie beside it."""
    selecting = (p for p in parsers if item.name.lower().endswith(p.suffixes))
    endings = [ending for parser in selecting for ending in parser.sidecars if item.kind == "file"]
    with contextlib.suppress(UnreadableError, UnavailableError, OSError):  # its parser will say so
        return _joined(item, {e: found for e in endings if (found := beside(item, e))})
    return item


def is_sidecar(item: Item, parsers: Iterable[Descriptor]) -> bool:
    return any(_is_sidecar(item, parser) for parser in parsers)


def _is_sidecar(item: Item, parser: Descriptor) -> bool:
    names = tuple(suffix + ending for ending in parser.sidecars for suffix in parser.suffixes)
    return item.name.lower().endswith(names)


def _joined(item: Item, sidecars: Mapping[str, Item]) -> Item:
    if not sidecars or item.kind != "file":
        return item
    joined = copy.copy(item)  # another snapshot may share the item
    joined.sidecars = sidecars
    return joined
