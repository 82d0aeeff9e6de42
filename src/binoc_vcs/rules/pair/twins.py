"""Find files with the same content among very many, by the ids that their folders list."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from binoc_vcs.rules.pair.reading import or_none
from binoc_vcs.sdk import Item, Node
from binoc_vcs.sdk.items import digest

_STOCK = 3
"""Content that this many files share, such as a label or a placeholder, identifies none of them."""


class Index:
    """Some files, by content. A file is read only if no id can tell, and its size fits."""

    def __init__(self, files: Iterable[Node], *, across_stores: bool) -> None:
        """With `across_stores`, files whose ids are of different schemes are compared too."""
        self.across_stores = across_stores
        self.unreadable = False
        """Whether a file that had to be read could not be."""
        self._by_id: dict[str, list[Node]] = defaultdict(list)
        self._by_schemes: dict[frozenset[str], list[Node]] = defaultdict(list)
        self._by_size: dict[frozenset[str], dict[int | None, list[Node]]] = {}
        self._by_digest: dict[tuple[frozenset[str], int | None], dict[str, list[Node]]] = {}
        for file in files:
            self._by_schemes[_schemes(file.item)].append(file)
            for id in _ids(file.item):
                self._by_id[id].append(file)

    def rare_twins(self, item: Item) -> Sequence[Node]:
        """The files with an item's content, unless that content is commonplace."""
        return found if len(found := self.twins(item)) < _STOCK else ()

    def twins(self, item: Item) -> Sequence[Node]:
        """None for a file that has sidecars or is one, as its bytes are only part of a whole."""
        if item.sidecars or item.belongs_to:
            return ()
        found = [file for id in _ids(item) for file in self._by_id.get(id, ())]
        ours = _schemes(item)
        for theirs in self._by_schemes:
            if not ours & theirs and (self.across_stores or not (ours and theirs)):
                found += self._by_content(item, theirs)
        return list(dict.fromkeys(found))

    def _by_content(self, item: Item, schemes: frozenset[str]) -> Sequence[Node]:
        if schemes not in self._by_size:
            self._by_size[schemes] = defaultdict(list)
            for file in self._by_schemes[schemes]:
                self._by_size[schemes][file.item.size()].append(file)
        found: list[Node] = []
        for size in dict.fromkeys([item.size(), None]):
            if files := self._by_size[schemes].get(size):
                if (schemes, size) not in self._by_digest:
                    self._by_digest[schemes, size] = defaultdict(list)
                    for file in files:
                        self._by_digest[schemes, size][self._digest(file.item)].append(file)
                own = self._digest(item)
                found += self._by_digest[schemes, size].get(own, ()) if own else ()
        return found

    def _digest(self, item: Item) -> str:
        found = or_none(partial(digest, item))
        self.unreadable |= found is None
        return found or ""


def _ids(item: Item) -> Iterable[str]:
    """Equal content has equal pointers, so an unchanged pointer need not be read."""
    return filter(None, (item.id, item.pointer_id))


def _schemes(item: Item) -> frozenset[str]:
    return frozenset([id.partition(":")[0] for id in _ids(item)])
