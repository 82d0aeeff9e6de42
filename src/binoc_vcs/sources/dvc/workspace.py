"""DVC outputs as they are in the working tree, with edits that were not yet added."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from binoc_vcs.git.repository import native
from binoc_vcs.sdk.data.semantics import matches_any
from binoc_vcs.sdk.items import Folder, Item, UnavailableError, chunks, nest
from binoc_vcs.sources.disk import DiskFile, name_of
from binoc_vcs.sources.dvc.cache import Cached, CachedFolder

_TEXT = bytes(range(32, 127)) + b"\n\r\t\f\b"


class WorkspaceFile(DiskFile):
    """Hashed as its pointer was, so it can be found unchanged even when the cache is empty."""

    external = True

    def __init__(self, path: Path, scheme: str) -> None:
        super().__init__(name_of(path.name), str(path), path.stat())
        self.executable = None
        self.scheme = scheme

    @cached_property
    def id(self) -> str | None:  # type: ignore[override]
        with contextlib.suppress(OSError):
            return f"{self.scheme}:{md5(self, self.scheme)}"
        return None


def md5(item: Item, scheme: str) -> str:
    running = hashlib.md5(usedforsecurity=False)
    for chunk in chunks(item):
        convert = scheme == "md5-dos2unix" and _looks_like_text(chunk[:512])
        running.update(chunk.replace(b"\r\n", b"\n") if convert else chunk)
    return running.hexdigest()


def live(root: Path, recorded: Cached) -> Item | None:
    """What the workspace holds for an output. Data that was never pulled is not a deletion."""
    output, project = recorded.origin.output, recorded.origin.project.root
    path = root / native(output.path)
    if not path.parent.resolve().is_relative_to(root):
        return recorded  # a symlinked folder leads out of the repository
    if path.is_file():
        return WorkspaceFile(path, output.scheme) if _safe(path, recorded) else recorded
    files: dict[str, Item] = {}
    try:
        known = recorded.files() if isinstance(recorded, CachedFolder) else {"": recorded}
        files = {n: f for n, f in known.items() if isinstance(f, Cached) and not f.present}
    except UnavailableError:
        if not path.is_dir():
            return recorded
    if not path.is_dir() or path.is_symlink():
        return recorded if files else None
    files.pop("", None)
    for file in _walk(path, project):
        if _safe(file, recorded):
            files[name_of(file.relative_to(path).as_posix())] = WorkspaceFile(file, output.scheme)
    folder = Folder(recorded.name, nest(files))
    folder.external = True
    folder.id = f"{output.scheme}:{_manifest_hash(files)}.dir"
    return folder


def _safe(path: Path, recorded: Cached) -> bool:
    """DVC links files to its cache. A link to anywhere but there or the project is not followed."""
    project = recorded.origin.project
    return not path.is_symlink() or any(
        path.resolve().is_relative_to(Path(home).resolve())
        for home in (str(project.root), *project.caches)
    )


def _manifest_hash(files: dict[str, Item]) -> str:
    entries = [
        {"md5": (file.id or "").partition(":")[2], "relpath": path}
        for path, file in sorted(files.items())
    ]
    return hashlib.md5(json.dumps(entries).encode(), usedforsecurity=False).hexdigest()


def _walk(output: Path, project: Path) -> Iterator[Path]:
    ignores = [
        (folder, tuple(file.read_text("utf-8", "replace").splitlines()))
        for folder in output.parents
        if folder.is_relative_to(project) and (file := folder / ".dvcignore").is_file()
    ]
    active = [(folder, lines) for folder, lines in ignores if any(map(_is_rule, lines))]
    for folder, subfolders, names in os.walk(output):
        subfolders[:] = [name for name in subfolders if name not in (".git", ".hg", ".dvc")]
        for file in (Path(folder, name) for name in names):
            ignored = (matches_any(lines, file.relative_to(f).as_posix()) for f, lines in active)
            if file.is_file() and not any(ignored):
                yield file


def _is_rule(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def _looks_like_text(start: bytes) -> bool:
    return b"\0" not in start and len(start.translate(None, _TEXT)) <= 0.3 * len(start)
