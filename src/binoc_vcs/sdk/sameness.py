"""Tell whether two items are equal, by their ids if possible and else by their content."""

from __future__ import annotations

from collections.abc import Callable

from binoc_vcs.sdk.items import CHUNK, Item, UnavailableError, UnreadableError, listing


def same_content(left: Item, right: Item) -> bool:
    """Whether two items are known to be equal, reading as little as will settle it."""
    if left.kind != right.kind or not _same_sidecars(left, right, same_content):
        return False
    if left.id and right.id and scheme(left) == scheme(right):
        return left.id == right.id
    try:
        if left.kind == "folder":
            ours, theirs = listing(left), listing(right)
            return ours.keys() == theirs.keys() and all(
                unchanged(child, theirs[name]) for name, child in ours.items()
            )
        sizes = {left.size(), right.size()} - {None}
        return len(sizes) < 2 and _same_bytes(left, right)
    except (UnreadableError, UnavailableError, OSError):
        return False  # the writer that tries next reports why


def same_id(left: Item, right: Item) -> bool:
    """Whether ids alone show that nothing differs."""
    same_sort = (left.kind, left.executable) == (right.kind, right.executable)
    same = same_sort and left.id is not None and left.id == right.id
    return left is right or (same and _same_sidecars(left, right, same_id))


def unchanged(left: Item, right: Item) -> bool:
    """Whether neither content nor mode differs."""
    return {left.executable, right.executable} != {True, False} and same_content(left, right)


def scheme(item: Item) -> str | None:
    return item.id and item.id.partition(":")[0]


def _same_sidecars(left: Item, right: Item, same: Callable[[Item, Item], bool]) -> bool:
    ours, theirs = left.sidecars, right.sidecars
    if not (ours or theirs):
        return True
    return ours.keys() == theirs.keys() and all(same(ours[end], theirs[end]) for end in ours)


def _same_bytes(left: Item, right: Item) -> bool:
    verdict = left.cache.get(right)
    if verdict is None:
        with left.open() as ours, right.open() as theirs:
            while (chunk := ours.read(CHUNK)) == (other := theirs.read(CHUNK)) and chunk:
                pass
        verdict = left.cache[right] = chunk == other
    return bool(verdict)
