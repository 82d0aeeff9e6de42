"""DVC's JSON, and the `binoc` object that each entry gains."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from binoc_vcs.changeset import paths, wire
from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import native
from binoc_vcs.sdk import Item
from binoc_vcs.workflows.comparison import Comparison
from binoc_vcs.workflows.project import Project

Entries = dict[str, list[dict[str, Any]]]
"""The JSON of `dvc diff --show-hash`."""
STATES = ("added", "deleted", "modified", "renamed")
MISSING = "not in cache"


def explained(entries: Entries, changeset: Changeset, comparison: Comparison, home: str) -> Entries:
    nodes = {node.path: node for node in changeset.root.walk()}
    moved = {s.path: node for node in nodes.values() for s in node.sources if node.action == "move"}
    for state, members in entries.items():
        for entry in members:
            path = absolute(version_of(entry["path"], "new"), home)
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
                    path, folder=version_of(entry["path"], "new").endswith(("/", os.sep))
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
    return item.id.partition(":")[2] if item and item.id else None


def version_of(value: Any, version: str) -> Any:
    return value[version] if isinstance(value, dict) else value


def relative(path: str, home: str) -> str:
    return path.removeprefix(f"{home}/" if home else "").replace("/", os.sep)


def absolute(name: str, home: str) -> str:
    return f"{home}/{name.replace(os.sep, '/')}".strip("/")
