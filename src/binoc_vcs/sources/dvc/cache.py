"""A DVC project's cache, and the items that are read from it."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from binoc_vcs.frozen import frozen
from binoc_vcs.git.repository import Repository, native
from binoc_vcs.sdk.items import Item, UnavailableError, nest
from binoc_vcs.sources.dvc import hashes
from binoc_vcs.sources.dvc.config import cache_folder
from binoc_vcs.sources.dvc.pointers import DvcOutput, checked_hash, checked_path
from binoc_vcs.sources.snapshot import opaque_id
from binoc_vcs.sources.stored import Stored


@frozen
class DvcProject:
    root: Path
    caches: tuple[str, ...]
    verify: bool = False
    """Whether every object that is read is checked against its hash."""

    @classmethod
    def at(cls, repository: Repository, folder: str, *, verify: bool = False) -> DvcProject:
        """A linked worktree has a cache of its own, and may borrow from the main one."""
        trees = (repository.work_tree or repository.git_dir, repository.common_dir.parent)
        roots = [tree / native(folder) for tree in dict.fromkeys(trees)]
        return cls(roots[0], tuple(str(cache_folder(root / ".dvc")) for root in roots), verify)


@frozen
class ObjectOrigin:
    """The output that an object belongs to, and where it was found."""

    project: DvcProject
    output: DvcOutput
    commit: str | None

    @cached_property
    def remedy(self) -> str:
        command = f"dvc fetch {shlex.quote(self.output.path)}"
        remedy = f"The data is not in the DVC cache. Run again with --fetch, or `{command}`"
        if self.commit:
            return f"{remedy} in a checkout of {self.commit[:10]}"
        return f"{remedy}; if it is only in the workspace, run `dvc commit`"

    @property
    def manual_remedy(self) -> str:
        """For data that `--fetch` cannot get."""
        path = shlex.quote(self.output.path)
        if self.output.undownloaded:
            return f"The import was not downloaded. `dvc update {path}` does that"
        return f"The DVC pointer has no md5 for this data. `dvc commit {path}` records one"


class Cached(Stored):
    """A file in the cache, or a folder whose manifest is."""

    def __init__(
        self, name: str, origin: ObjectOrigin, md5: str | None, description: str = ""
    ) -> None:
        """Data without an md5 is known to be unchanged while its `description` is."""
        output = origin.output
        unhashed_id = opaque_id(output.path, description) if description else None
        id = f"{output.scheme}:{md5}" if md5 else unhashed_id
        self.fetchable = bool(md5) and not output.undownloaded
        super().__init__(name, id, None, origin.remedy if self.fetchable else origin.manual_remedy)
        self.origin = origin
        self.md5 = md5
        self.verify = origin.project.verify

    def places(self) -> Sequence[str]:
        if not self.md5:
            return ()
        layout = "files/md5/" if self.origin.output.scheme == "md5" else ""
        name = f"{layout}{self.md5[:2]}/{self.md5[2:]}"
        return [f"{cache}/{name}" for cache in self.origin.project.caches]

    def matches(self, path: Path) -> bool:
        scheme = "md5" if self.kind == "folder" else self.origin.output.scheme
        return (self.md5 or "").startswith(hashes.md5(path, scheme))


class CachedFolder(Cached):
    kind = "folder"

    @cached_property
    def _manifest(self) -> Sequence[tuple[str, str | None, str]]:
        """The fields of each `ListedFile`."""
        if self.origin.output.files is not None:
            return self.origin.output.files
        try:
            entries = json.loads(self.read())
            return [(checked_path(e["relpath"]), checked_hash(e["md5"]), "") for e in entries]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise UnavailableError(
                f"The DVC manifest {self.md5} is damaged. Delete it from the cache and fetch it"
            ) from error

    def files(self) -> dict[str, Item]:
        return {
            path: Cached(path.rpartition("/")[2], self.origin, md5, description)
            for path, md5, description in self._manifest
        }

    def children(self) -> Sequence[Item]:
        return nest(self.files())


def cached(origin: ObjectOrigin) -> Cached:
    output = origin.output
    kind = CachedFolder if output.folder else Cached
    item = kind(output.path.rpartition("/")[2], origin, output.md5, output.description)
    item.length, item.file_count = output.size, output.file_count
    return item
