"""List what `dvc diff` would, from the pointers themselves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from binoc_vcs.comparison import arguments
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.integrations.dvc.entries import (
    MISSING,
    STATES,
    Entries,
    explained,
    hash_of,
    project_folder,
    relative,
    version_of,
)
from binoc_vcs.sdk import Item
from binoc_vcs.sdk.items import listing
from binoc_vcs.sdk.sameness import same_content
from binoc_vcs.sources.dvc import cache, experiments, pointers, resolve
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import UNLISTABLE, Sides, files

_WORKSPACE = "workspace"


def compare(
    project: Project, names: Sequence[str], targets: Sequence[str], executor: Map = map
) -> Entries:
    repository, home = project.repository, project_folder(project)
    comparison = Comparison.of(project, *_snapshots(project, names))
    wanted = [path for target in targets for path in _target_paths(project, comparison, target)]
    pathspec = Pathspec.parse([f":(top,literal){path}" for path in wanted or [home]])
    comparison = replace(comparison, pathspec=pathspec, data_only=True)
    changeset = comparison.changeset(executor, identify=False)
    old, new = resolve.resolve(repository, comparison.left, comparison.right, pathspec)
    for path in wanted:
        if not (old.may_have(path) or new.may_have(path) or _is_output(project, comparison, path)):
            raise BinocError(
                f"The target {path} is not DVC data in either revision. Check the path."
            )
    found = [d for d in _differences(old.root, new.root, "") if pathspec.selects(d[0].rstrip("/"))]
    entries = _entries(found, home)
    if new.live and len(names) < 2:
        entries[MISSING] = [
            {"path": relative(path, home), "hash": hash_of(item)}
            for path, item in files(new)
            if isinstance(item, cache.Cached) and pathspec.selects(path)
        ]
    return explained(entries, changeset, comparison, home) if any(entries.values()) else {}


def _snapshots(project: Project, names: Sequence[str]) -> Sides:
    """As git names them, and as DVC does: an experiment, or `workspace`."""
    repository = project.repository
    spelled = [n if n == _WORKSPACE else experiments.revision(repository, n) for n in names]
    if _WORKSPACE not in spelled or len(spelled) > 2:
        return arguments.snapshots(project, spelled)
    committed, live = arguments.snapshots(project, [n for n in spelled if n != _WORKSPACE])
    old, new = (live if name == _WORKSPACE else committed for name in [*spelled, _WORKSPACE][:2])
    return old, new


def _target_paths(project: Project, comparison: Comparison, target: str) -> list[str]:
    repository = project.repository
    pathspec = Pathspec.parse([f":(literal){target}"], repository.prefix, repository.work_tree)
    path = pathspec.wanted[0].text
    if not pointers.is_pointer(path):
        return [path]
    holders = (side for side in (comparison.left, comparison.right) if side.find(path))
    try:
        return [out.path for side in holders for out in pointers.outputs(path, side.read)] or [path]
    except UNLISTABLE:
        return [path.removesuffix(pointers.SUFFIX)]


def _is_output(project: Project, comparison: Comparison, path: str) -> bool:
    return resolve.resolve_all(project.repository, comparison.right).may_have(path)


def _differences(
    old: Item | None, new: Item | None, path: str
) -> Iterator[tuple[str, Item | None, Item | None]]:
    """The DVC files that differ, and the tracked folders, whose paths end in a slash."""
    if old is new or (old and new and old.id and old.id == new.id):
        return
    folders = [item if item and item.kind == "folder" else None for item in (old, new)]
    a, b = (item if item and item.external and item.kind == "file" else None for item in (old, new))
    if (a or b) and not (a and b and same_content(a, b)):
        yield path, a, b
    try:
        ours, theirs = (listing(folder) if folder else {} for folder in folders)
        inner = [
            d
            for name in sorted(ours.keys() | theirs.keys())
            for d in _differences(ours.get(name), theirs.get(name), f"{path}/{name}".lstrip("/"))
        ]
        differs = bool(inner)
    except UNLISTABLE:
        inner, differs = [], True
    a, b = (folder if folder and folder.external else None for folder in folders)
    if differs and (a or b):
        yield f"{path}/", a, b
    yield from inner


def _entries(found: Sequence[tuple[str, Item | None, Item | None]], home: str) -> Entries:
    entries: Entries = {state: [] for state in STATES}
    gone: dict[str | None, list[str]] = {}
    for path, old, new in found:
        if old and not new:
            gone.setdefault(hash_of(old), []).append(relative(path, home))
    for path, old, new in found:
        name, hashes = relative(path, home), {"old": hash_of(old), "new": hash_of(new)}
        if old and new:
            entries["modified"].append({"path": name, "hash": hashes})
        elif new and hashes["new"] and gone.get(hashes["new"]):
            names = {"old": gone[hashes["new"]].pop(0), "new": name}
            entries["renamed"].append({"path": names, "hash": hashes["new"]})
        elif new:
            entries["added"].append({"path": name, "hash": hashes["new"]})
    entries["deleted"] = [
        {"path": name, "hash": md5} for md5, names in gone.items() for name in names
    ]
    for state in STATES:
        entries[state].sort(key=lambda entry: version_of(entry["path"], "old"))
    return entries
