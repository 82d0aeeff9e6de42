"""DVC outputs as they are in the working tree, with edits that were not yet added."""

from __future__ import annotations

import contextlib
import hashlib
import json
from functools import cached_property
from pathlib import Path

from binoc_vcs.git.repository import native
from binoc_vcs.sdk.items import Folder, Item, UnavailableError, nest
from binoc_vcs.sources.disk import DiskFile, name_of
from binoc_vcs.sources.dvc.cache import Cached, CachedFolder
from binoc_vcs.sources.dvc.hashes import md5
from binoc_vcs.sources.dvc.ignore import tracked_files
from binoc_vcs.sources.stored import Unknown


class WorkspaceFile(DiskFile):
    """Hashed as its pointer was, so it can be found unchanged even when the cache is empty."""

    external = True

    def __init__(self, path: Path, scheme: str) -> None:
        super().__init__(name_of(path.name), str(path), path.stat())
        self.executable = None
        self.scheme = scheme

    @cached_property
    def id(self) -> str | None:  # type: ignore[override]
        with contextlib.suppress(OSError, UnavailableError):
            return f"{self.scheme}:{md5(self.local_path(), self.scheme)}"
        return None


def live(root: Path, recorded: Cached) -> Item | None:
    """What the workspace holds for an output. Data that never arrived is not a deletion."""
    output, project = recorded.origin.output, recorded.origin.project.root
    path = root / native(output.path)
    if not path.exists():
        deleted = not path.is_symlink() and path.parent.exists() and _was_here(recorded)
        return None if deleted else recorded
    if not path.is_dir() or not _safe(path, recorded):
        return _file(path, recorded)
    try:
        known = recorded.files() if isinstance(recorded, CachedFolder) else {}
    except UnavailableError:
        known = {}
    try:
        found = tracked_files(path, project)
    except (OSError, ValueError) as error:  # a bad line in `.dvcignore` is a ValueError
        return Unknown(recorded.name, "folder", f"The folder cannot be listed: {error}")
    if found is None:
        return recorded
    files = {name_of(f.relative_to(path).as_posix()): _file(f, recorded) for f in found}
    for name, file in known.items():
        if name not in files and isinstance(file, Cached):
            stale_link = (path / native(name)).is_symlink()  # as when the cache was moved
            if stale_link or not file.present:
                files[name] = file
    folder = Folder(recorded.name, nest(files))
    folder.external = True
    folder.id = f"{output.scheme}:{_manifest_hash(files)}.dir"
    return folder


def _was_here(recorded: Cached) -> bool:
    """Whether DVC has been run in this working tree, and the cache has all of this output."""
    if not (recorded.origin.project.root / ".dvc/tmp/lock").exists():
        return False
    try:
        files = recorded.files().values() if isinstance(recorded, CachedFolder) else [recorded]
    except UnavailableError:
        return False
    return all(isinstance(file, Cached) and file.present for file in files)


def _file(path: Path, recorded: Cached) -> Item:
    if _safe(path, recorded):
        return WorkspaceFile(path, recorded.origin.output.scheme)
    reason = "A symlink leads out of the project here, and is not followed. Compare two commits"
    return Unknown(name_of(path.name), "folder" if path.is_dir() else "file", reason)


def _safe(path: Path, recorded: Cached) -> bool:
    """DVC links files to its cache. A link to anywhere but there or the project is not followed."""
    project = recorded.origin.project
    homes = (Path(home).resolve() for home in (str(project.root), *project.caches))
    direct = not path.is_symlink() and path.name != recorded.name  # found by walking a safe folder
    return direct or any(map(path.resolve().is_relative_to, homes))


def _manifest_hash(files: dict[str, Item]) -> str:
    """The md5 that DVC would give a folder with these files."""
    entries = [
        {"md5": (file.id or "").partition(":")[2], "relpath": path}
        for path, file in sorted(files.items())
    ]
    return hashlib.md5(json.dumps(entries).encode(), usedforsecurity=False).hexdigest()
