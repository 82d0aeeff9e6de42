"""`dvc-binoc`: the entries of `dvc diff`, each with what changed in its content."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from binoc_vcs.changeset import paths, wire
from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import native
from binoc_vcs.sdk import Item
from binoc_vcs.sdk.items import listing, same_content
from binoc_vcs.sources.dvc import cache, pointers, resolve
from binoc_vcs.sources.dvc.workspace import WorkspaceFile
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import EMPTY, UNLISTABLE, Snapshot, changes
from binoc_vcs.workflows import diff
from binoc_vcs.workflows.comparison import Comparison
from binoc_vcs.workflows.project import Project

Entries = dict[str, list[dict[str, Any]]]
"""The JSON of `dvc diff --show-hash`."""
STATES = ("added", "deleted", "modified", "renamed")
MISSING = "not in cache"


def compare(
    project: Project, names: Sequence[str], targets: Sequence[str], spread: Map = map
) -> Entries:
    repository, home = project.repository, _home(project)
    comparison = diff.of_revisions(project, names)
    wanted = [path for target in targets for path in _target_paths(project, comparison, target)]
    pathspec = Pathspec.parse([f":(top,literal){path}" for path in wanted or [home]])
    comparison = replace(comparison, pathspec=pathspec, data_only=True)
    changeset = comparison.changeset(spread, identify=False)
    old, new = resolve.resolve(repository, comparison.left, comparison.right)
    for path in wanted:
        if not any(_exists(side, path) for side in (old, new)) and not _is_output(
            project, comparison, path
        ):
            raise BinocError(
                f"The target {path} is not DVC data in either revision. Check the path."
            )
    found = [d for d in _differences(old.root, new.root, "") if pathspec.selects(d[0].rstrip("/"))]
    entries = _entries(found, home)
    if new.live:
        absent = (
            c
            for c in changes(None, new.root)
            if isinstance(c.right, cache.Cached) and pathspec.selects(c.path)
        )
        entries[MISSING] = [
            {"path": _relative(c.path, home), "hash": _hash(c.right)} for c in absent
        ]
    return _explained(entries, changeset, comparison, home) if any(entries.values()) else {}


def enrich(project: Project, text: bytes, spread: Map = map) -> Entries:
    home = _home(project)
    store = cache.Project.at(project.repository, home)
    sides: tuple[dict[str, Item | None], dict[str, Item | None]] = ({}, {})
    try:
        entries: Entries = json.loads(text)
        for state in STATES:
            for entry in entries.get(state, ()):
                for side, version in enumerate(("old", "new")):
                    if state != ("added", "deleted")[side]:
                        path = _absolute(_version(entry["path"], version), home)
                        md5 = _version(entry["hash"], version)
                        sides[side][path] = _by_hash(project, store, path, md5)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BinocError(
            "The input is not what `dvc diff --json --show-hash` prints. Pipe that in."
        ) from error
    # A folder's entry stands for its files only where DVC listed none of them.
    parents = {folder for side in sides for path in side for folder in paths.ancestors(path)}
    old, new = (
        EMPTY.overlaid({p: item for p, item in side.items() if p not in parents}) for side in sides
    )
    comparison = Comparison(project.objects, old, new, project.config)
    return _explained(entries, comparison.changeset(spread, identify=False), comparison, home)


def _home(project: Project) -> str:
    """The DVC project's folder within the repository."""
    here = project.repository.prefix.rstrip("/")
    if project.repository.work_tree is None:
        return ""
    for folder in (here, *paths.ancestors(here), ""):
        if (project.repository.root / native(folder) / ".dvc").is_dir():
            return folder
    raise BinocError(
        "This folder is not in a DVC project. Run `dvc init`, or use `git binoc-diff`."
    )


def _target_paths(project: Project, comparison: Comparison, target: str) -> list[str]:
    [pattern] = Pathspec.parse(
        [f":(literal){target}"], project.repository.prefix, project.repository.work_tree
    ).wanted
    if not pointers.is_pointer(pattern.text):
        return [pattern.text]
    holders = (side for side in (comparison.left, comparison.right) if side.find(pattern.text))
    try:
        return [
            out.path for side in holders for out in pointers.outputs(pattern.text, side.read)
        ] or [pattern.text]
    except UNLISTABLE:
        return [pattern.text.removesuffix(".dvc")]


def _exists(snapshot: Snapshot, path: str) -> bool:
    try:
        return snapshot.find(path) is not None
    except UNLISTABLE:
        return True


def _is_output(project: Project, comparison: Comparison, path: str) -> bool:
    return _exists(resolve.resolve_all(project.repository, comparison.right), path)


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
            gone.setdefault(_hash(old), []).append(_relative(path, home))
    for path, old, new in found:
        name, hashes = _relative(path, home), {"old": _hash(old), "new": _hash(new)}
        if old and new:
            entries["modified"].append({"path": name, "hash": hashes})
        elif new and hashes["new"] and gone.get(hashes["new"]):
            entries["renamed"].append(
                {"path": {"old": gone[hashes["new"]].pop(0), "new": name}, "hash": hashes["new"]}
            )
        elif new:
            entries["added"].append({"path": name, "hash": hashes["new"]})
    entries["deleted"] = [
        {"path": name, "hash": md5} for md5, names in gone.items() for name in names
    ]
    for state in STATES:
        entries[state].sort(key=lambda entry: _version(entry["path"], "old"))
    return entries


def _explained(
    entries: Entries, changeset: Changeset, comparison: Comparison, home: str
) -> Entries:
    nodes = {node.path: node for node in changeset.root.walk()}
    moved = {s.path: node for node in nodes.values() for s in node.sources if node.action == "move"}
    for state, members in entries.items():
        for entry in members:
            path = _absolute(_version(entry["path"], "new"), home)
            logical = paths.of(path)
            node = nodes.get(logical) or moved.get(logical)
            carrier = next(
                (
                    n
                    for f in paths.ancestors(logical)
                    if (n := moved.get(f) or nodes.get(f)) and n.summary
                ),
                None,
            )
            if node is None and carrier and carrier.action == "move":
                node = carrier
            if state == MISSING:
                entry["binoc"] = _about(
                    None, "Content unavailable; `dvc pull` gets it", ["binoc.content-unavailable"]
                )
            elif node:
                entry["binoc"] = _about(
                    node, _summary(node, own=node.path == logical), sorted(node.tags)
                )
            else:
                covered = comparison.scope.covers(
                    path, folder=_version(entry["path"], "new").endswith(("/", os.sep))
                )
                entry["binoc"] = _about(
                    None, "No data changes" if covered else "Outside the dataset's scope", []
                )
    return entries


def _about(node: DiffNode | None, summary: str, tags: list[str]) -> Mapping[str, Any]:
    return {"summary": summary, "tags": tags, "node": node and wire.dump_node(node)}


def _summary(node: DiffNode, *, own: bool) -> str:
    if node.action == "move" and not own:
        return (
            f"Moved to {node.path}"
            if node.item_type != "directory"
            else f"Moved with the folder {node.path}"
        )
    if "binoc.move.modified" in node.tags:
        return f"Moved from {node.sources[0].path}; {node.summary}"
    inner = [n for n in node.walk() if n.summary]
    if node.summary or node.item_type != "directory":
        return node.summary or "; ".join(
            f"{paths.name(n.path)}: {n.summary}" for n in inner[:3]
        ) + "; …" * (len(inner) > 3)
    files = {paths.outermost(n.path) for n in inner if n.item_type != "directory" or not n.children}
    return f"{len(files):,} {'entry' if len(files) == 1 else 'entries'} changed"


def _by_hash(project: Project, store: cache.Project, path: str, md5: str | None) -> Item:
    """DVC's JSON does not say which algorithm gave a hash, so both cache layouts are tried."""
    schemes = ("md5", "md5-dos2unix")
    outputs = (
        pointers.Output(pointers.checked_path(path), s, md5 and pointers.checked_hash(md5))
        for s in schemes
    )
    items = [cache.cached(cache.Origin(store, output, None)) for output in outputs]
    if present := next((item for item in items if item.present), None):
        return present
    file: Path = project.repository.root / native(path)
    edited = (WorkspaceFile(file, scheme) for scheme in schemes if file.is_file())
    return next((item for item in edited if _hash(item) == md5), items[0])


def _hash(item: Item | None) -> str | None:
    return item.id.partition(":")[2] if item and item.id else None


def _version(value: Any, version: str) -> Any:
    return value[version] if isinstance(value, dict) else value


def _relative(path: str, home: str) -> str:
    return path.removeprefix(f"{home}/" if home else "").replace("/", os.sep)


def _absolute(name: str, home: str) -> str:
    return f"{home}/{name.replace(os.sep, '/')}".strip("/")
