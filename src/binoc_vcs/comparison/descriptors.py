"""Find the Frictionless descriptors that lie in or above the folders of a change.

A comparison reads them from its two snapshots alone and never from the disk. So the trees in a
note's fingerprint stand for them, and nothing has to be read to know whether a note is current.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Diagnostic
from binoc_vcs.config import packages
from binoc_vcs.git.repository import native
from binoc_vcs.sdk.data.resources import Resource
from binoc_vcs.sdk.data.semantics import Dataset, DescribedTables
from binoc_vcs.sdk.items import UnavailableError
from binoc_vcs.sources.snapshot import UNLISTABLE
from binoc_vcs.sources.whole import WholeSnapshot

CODE = "binoc.descriptor_unusable"


@dataclass
class DescriptorContents:
    """What the descriptors of one snapshot say."""

    resources: dict[str, Resource] = field(default_factory=dict)
    """By logical path."""
    warnings: list[Diagnostic] = field(default_factory=list)
    complete: bool = True
    """False if one is not on this machine, so that another machine may compare otherwise."""

    def beneath(self, dataset: Dataset, other: DescriptorContents) -> Dataset:
        """A config with these resources, and with the dialects that only the other side states."""
        if not (resources := other.dialects | self.resources):
            return dataset
        tables = DescribedTables(dataset.tables.defaults, dataset.tables.entries, resources)
        return replace(dataset, tables=tables)

    @property
    def dialects(self) -> dict[str, Resource]:
        return {
            path: replace(one, fields=(), primary_key=()) for path, one in self.resources.items()
        }


def above(files: Iterable[str]) -> list[str]:
    """Where descriptors of some files may be. The nearest, which counts, comes last."""
    folders = {"", *(folder for file in files for folder in paths.ancestors(file))}
    return [posixpath.join(folder, packages.FILE) for folder in sorted(folders)]


def on_disk(root: Path, file: str) -> DescriptorContents:
    """What the descriptors above one file of a working tree say. Broken ones say nothing."""

    def content(name: str) -> bytes | None:
        path = root / native(name)
        inside = path.resolve().is_relative_to(root.resolve())
        return path.read_bytes() if inside and path.is_file() else None

    found = (packages.load(place, content).resources for place in above([file]))
    return DescriptorContents(
        {paths.of(path): one for named in found for path, one in named.items()}
    )


def read(whole: WholeSnapshot, places: Iterable[str]) -> DescriptorContents:
    def content(path: str) -> bytes | None:
        item = whole.snapshot.find(path)
        if item is None or item.kind != "file":
            return None
        item = whole.data({path: item}, fetch=True).get(path, item)
        return item.read() if item.kind == "file" else None

    found = DescriptorContents()
    for place in places:
        try:
            if not whole.snapshot.find(place):
                continue
        except UNLISTABLE:  # then the tables in that folder are not at hand either
            continue
        try:
            package = packages.load(place, content)
        except UNLISTABLE as error:
            found.complete &= not isinstance(error, UnavailableError)
            package = packages.DataPackage(problems=[f"{place} was not used. {error}"])
        found.resources |= {paths.of(path): one for path, one in package.resources.items()}
        found.warnings += (
            Diagnostic("warning", CODE, paths.printable(p)) for p in package.problems
        )
    return found
