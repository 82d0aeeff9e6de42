"""Replace DVC pointers by the data they stand for."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from functools import cache, partial

from binoc_vcs.changeset.paths import ancestors
from binoc_vcs.git.repository import Repository, native
from binoc_vcs.sdk.items import UnavailableError
from binoc_vcs.sources.dvc import pointers, workspace
from binoc_vcs.sources.dvc.cache import DvcProject, ObjectOrigin, cached
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import EMPTY, UNLISTABLE, Overlay, Snapshot, changes, files
from binoc_vcs.sources.stored import BrokenPointer, Unknown

_NO_POINTER: Overlay = {}
_EVERYTHING = Pathspec()


def resolve(
    repository: Repository,
    left: Snapshot,
    right: Snapshot,
    pathspec: Pathspec = _EVERYTHING,
    *,
    verify: bool = False,
) -> tuple[Snapshot, Snapshot]:
    """Only pointers that differ are read, except that any output may be edited in the workspace."""
    paths = [change.path for change in changes(left.root, right.root)]
    pipelines = [p for p in paths if posixpath.basename(p) in (pointers.STAGES, pointers.PARAMS)]
    paths += [posixpath.join(posixpath.dirname(p), pointers.LOCK) for p in pipelines]
    differing = set(filter(pointers.is_pointer, paths))
    for snapshot in (left, right):
        if snapshot.live and repository.text("ls-files", "--", "*.dvc", f"*{pointers.LOCK}"):
            paths += [path for path, _ in files(snapshot)]
    project = cache(partial(DvcProject.at, repository, verify=verify))
    overlays: tuple[Overlay, Overlay] = ({}, {})
    for path in sorted(set(filter(pointers.is_pointer, paths))):
        found: list[Overlay | str] = []
        for snapshot in (left, right):
            try:
                home = project(_project_folder(repository, snapshot, path))
                found.append(_data(repository, snapshot, path, home, pathspec))
            except UNLISTABLE as error:
                found.append(_reason(path, error))
        failed = any(isinstance(outcome, str) for outcome in found)
        if failed and path not in differing:
            continue
        sides = zip((left, right), overlays, found, reversed(found), strict=True)
        for snapshot, overlay, outcome, other in sides:
            if outcome is _NO_POINTER:
                continue
            overlay.setdefault(path, None)
            items = (
                outcome if isinstance(outcome, dict) else _unknown(snapshot, path, outcome, other)
            )
            overlay.update(items)
    return left.overlaid(overlays[0]), right.overlaid(overlays[1])


def resolve_all(repository: Repository, snapshot: Snapshot) -> Snapshot:
    """Every output, as its pointer records it."""
    return resolve(repository, EMPTY, replace(snapshot, live=False))[1]


def recorded(repository: Repository, snapshot: Snapshot, pointer: str) -> Overlay:
    """The outputs of one pointer, as it records them."""
    project = DvcProject.at(repository, _project_folder(repository, snapshot, pointer))
    return _data(repository, replace(snapshot, live=False), pointer, project, _EVERYTHING)


def _data(
    repository: Repository, snapshot: Snapshot, path: str, project: DvcProject, pathspec: Pathspec
) -> Overlay:
    pointer = snapshot.find(path)
    if pointer is None or pointer.kind != "file":
        return _NO_POINTER
    items: Overlay = {}
    for output in pointers.outputs(path, snapshot.read):
        in_git = snapshot.find(output.path)
        if in_git is None or in_git.kind != "file":
            item = cached(ObjectOrigin(project, output, snapshot.commit))
            # Reading the workspace means hashing it, so only what was asked for is read.
            wanted = pathspec.selects(output.path) or pathspec.may_select_in(output.path)
            live = snapshot.live and wanted
            items[output.path] = workspace.live(repository.root, item) if live else item
    return items


def _reason(path: str, error: Exception) -> str:
    if isinstance(error, UnavailableError):
        return str(error)
    return f"The DVC pointer {path} cannot be read ({error}). Correct or restore that file"


def _unknown(snapshot: Snapshot, pointer: str, reason: str, other: Overlay | str) -> Overlay:
    """Stand-ins for the outputs of a bad pointer, so that none of them looks removed."""
    known = {p: item.kind for p, item in other.items() if item} if isinstance(other, dict) else {}
    try:
        broken = BrokenPointer(pointer, snapshot.read(pointer) or b"")
    except UNLISTABLE:  # then it is not broken, but absent from this clone
        broken = None
    return {
        path: Unknown(posixpath.basename(path), kind, reason, broken)
        for path, kind in (known or {pointer.removesuffix(pointers.SUFFIX): "file"}).items()
    }


def _project_folder(repository: Repository, snapshot: Snapshot, path: str) -> str:
    """The nearest folder above a pointer that has a `.dvc` folder."""
    tree = repository.work_tree
    for folder in ancestors(path):
        marker = posixpath.join(folder, ".dvc")
        if (tree / native(marker)).is_dir() if tree else snapshot.find(marker):
            return folder
    return ""
