"""A snapshot with all its data, which a comparison resolves only where something changed."""

from __future__ import annotations

import contextlib
import copy
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from binoc_vcs.git.objects import Objects
from binoc_vcs.sdk.items import Item, UnavailableError, listing
from binoc_vcs.sources import filters
from binoc_vcs.sources.dvc import resolve
from binoc_vcs.sources.dvc.pointers import is_pointer
from binoc_vcs.sources.git import GitItem
from binoc_vcs.sources.prepare import Scope, download, pointed_to
from binoc_vcs.sources.snapshot import UNLISTABLE, Overlay, PathChange, Snapshot
from binoc_vcs.sources.stored import Stored


@dataclass
class WholeSnapshot:
    """Implements the engine's `Store`. A folder's pointers are read when it is first listed."""

    objects: Objects | None
    snapshot: Snapshot
    scope: Scope
    sealed: bool = False
    """Whether the content of filtered files may not be described."""
    _listings: dict[str, Mapping[str, Item]] = field(default_factory=dict)

    def listing(self, folder: str) -> Sequence[Item]:
        start = f"{folder}/" if folder else ""
        return [
            item
            for name, item in self._listing(folder).items()
            if self.scope.covers(start + name, folder=item.kind == "folder")
        ]

    def data(self, files: Mapping[str, Item], *, fetch: bool) -> Mapping[str, Item]:
        if not (objects := self.objects):
            return {}
        in_git = {path: item for path, item in files.items() if isinstance(item, GitItem)}
        objects.expect([item.oid for item in in_git.values()])
        found: dict[str, Item] = {}
        for path, item in in_git.items():
            if file := pointed_to(objects, self.snapshot, path, item):
                found[path] = file
        for path, given in files.items():
            if isinstance(given, Stored) and given.verify:  # hashing costs what reading all would
                found[path] = unverified = copy.copy(given)
                unverified.verify = False
        if fetch and objects.fetch:
            download(objects, {**files, **found}.items())
        rest = [PathChange(path, None, item) for path, item in in_git.items() if path not in found]
        _, filtered = filters.overlays(objects.repository, (self.snapshot, self.snapshot), rest)
        for path, clear in filtered.items():
            if clear:
                found[path] = filters.SealedFile(clear) if self.sealed else clear
        return found

    def _listing(self, folder: str) -> Mapping[str, Item]:
        if folder not in self._listings:
            above, name = posixpath.split(folder)
            item = self._listing(above).get(name) if folder else self.snapshot.root
            if item is None:
                raise UnavailableError(f"The snapshot has no folder {folder}")
            if self.objects and self.objects.fetch:
                download(self.objects, [(folder, item)])  # a DVC folder's manifest
            outputs = {} if item.external else self._outputs(folder, listing(item))
            self._listings[folder] = listing(Snapshot("", item).overlaid(outputs).root)
        return self._listings[folder]

    def _outputs(self, folder: str, items: Mapping[str, Item]) -> Overlay:
        """What the DVC pointers in a folder put at or below it, by paths from that folder."""
        start, found = f"{folder}/" if folder else "", Overlay()
        for name in filter(is_pointer, items) if self.objects else ():
            with contextlib.suppress(*UNLISTABLE):  # it is reported if it changed
                assert self.objects
                outputs = resolve.recorded(self.objects.repository, self.snapshot, start + name)
                inside = (path for path in outputs if path.startswith(start))
                found |= {name: None, **{p.removeprefix(start): outputs[p] for p in inside}}
        return found
