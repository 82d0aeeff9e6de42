"""DVC's JSON, and the `binoc` object that each entry gains."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from binoc_vcs.changeset import paths, wire
from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.changeset.tags import UNAVAILABLE
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import native
from binoc_vcs.sdk import Item, count

Entries = dict[str, list[dict[str, Any]]]
"""The JSON of `dvc diff --show-hash`."""
STATES = ("added", "deleted", "modified", "renamed")
MISSING = "not in cache"


def explained(entries: Entries, changeset: Changeset, comparison: Comparison, home: str) -> Entries:
    nodes = {node.path: node for node in changeset.root.walk()}
    moved = {s.path: node for node in nodes.values() for s in node.sources if node.action == "move"}

    def entry_at(name: str) -> Mapping[str, Any]:
        path = absolute(name, home)
        logical = paths.of(path)
        if node := nodes.get(logical) or moved.get(logical) or carrier(logical):
            return about(node, _summary(node, own=node.path == logical), node.tags)
        covered = comparison.scope.covers(path, folder=name.endswith(("/", os.sep)))
        return about(None, "No data changes" if covered else "Outside the dataset's scope")

    def carrier(path: str) -> DiffNode | None:
        """The folder that moved with this path in it."""
        above = (moved.get(folder) or nodes.get(folder) for folder in paths.ancestors(path))
        nearest = next((node for node in above if node and node.summary), None)
        return nearest if nearest and nearest.action == "move" else None

    for state, members in entries.items():
        for entry in members:
            if state == MISSING:
                entry["binoc"] = about(
                    None, "Content unavailable; `dvc pull` gets it", [UNAVAILABLE]
                )
            else:
                entry["binoc"] = entry_at(version_of(entry["path"], "new"))
    return entries


def about(node: DiffNode | None, summary: str, tags: Iterable[str] = ()) -> Mapping[str, Any]:
    return {"summary": summary, "tags": sorted(tags), "node": node and wire.dump_node(node)}


def _summary(node: DiffNode, *, own: bool) -> str:
    folder = node.item_type == "directory"
    if node.action == "move" and not own:
        return f"Moved with the folder {node.path}" if folder else f"Moved to {node.path}"
    if "binoc.move.modified" in node.tags:
        return f"Moved from {node.sources[0].path}; {node.summary}"
    if node.summary:
        return node.summary
    inner = [n for n in node.walk() if n.summary and not n.is_set]
    if not folder:
        members = [f"{paths.name(n.path)}: {n.summary}" for n in inner]
        return "; ".join(members if len(members) <= 3 else [*members[:3], "…"])
    files = {paths.outermost(n.path) for n in inner if n.item_type != "directory" or not n.children}
    return f"{count(len(files), 'entry', 'entries')} changed"


def project_folder(project: Project) -> str:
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


def hash_of(item: Item | None) -> str | None:
    return (item.id.partition(":")[2] or None) if item and item.id else None


def version_of(value: Any, version: str) -> Any:
    return value[version] if isinstance(value, dict) else value


def relative(path: str, home: str) -> str:
    return path.removeprefix(f"{home}/" if home else "").replace("/", os.sep)


def absolute(name: str, home: str) -> str:
    return f"{home}/{name.replace(os.sep, '/')}".strip("/")
