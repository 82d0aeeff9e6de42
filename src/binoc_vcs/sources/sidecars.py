"""Bring in the files that are read along with a changed one, as those of a shapefile are."""

from __future__ import annotations

import contextlib
import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from binoc_vcs.sdk.items import Item
from binoc_vcs.sdk.sameness import same_id
from binoc_vcs.sources.prepare import Scope
from binoc_vcs.sources.snapshot import UNLISTABLE, Sides, changes
from binoc_vcs.sources.whole import WholeSnapshot


def widened(scope: Scope, names: Callable[[str], Iterable[str]]) -> Scope:
    """A scope that covers the sidecars of each file that it names. `names` gives theirs."""

    def extended(patterns: Iterable[str]) -> tuple[str, ...]:
        return tuple(each for pattern in patterns for each in (pattern, *names(pattern)))

    include, wanted = scope.dataset.include, scope.pathspec.wanted
    wanted = tuple(replace(p, text=text) for p in wanted for text in extended([p.text]))
    return replace(
        scope,
        dataset=replace(scope.dataset, include=include and extended(include)),
        pathspec=replace(scope.pathspec, wanted=wanted),
        former=extended(scope.former),
    )


def with_unchanged(
    sides: Sides, stores: Sequence[WholeSnapshot], family: Callable[[str], str | None]
) -> Sides:
    """Put data in place of the unchanged pointers that are of one `family` with a changed file."""
    changed = {change.path for change in changes(sides[0].root, sides[1].root)}
    families = set(filter(None, map(family, changed)))
    unchanged: dict[str, Item] = {}
    for folder in sorted(set(map(posixpath.dirname, families))):
        with contextlib.suppress(*UNLISTABLE):  # as when only one side has the folder
            old, new = (_files(store, folder) for store in stores)
            wanted = (p for p in new if p in old and p not in changed and family(p) in families)
            unchanged |= {path: new[path] for path in wanted if same_id(old[path], new[path])}
    data = unchanged | dict(stores[1].data(unchanged, fetch=True)) if unchanged else {}
    return sides[0].overlaid(data), sides[1].overlaid(data)


def _files(store: WholeSnapshot, folder: str) -> Mapping[str, Item]:
    files = (item for item in store.listing(folder) if item.kind != "folder")
    return {posixpath.join(folder, item.name): item for item in files}
