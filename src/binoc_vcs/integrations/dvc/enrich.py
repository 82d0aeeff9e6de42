"""Explain the entries that DVC itself listed, by their hashes."""

from __future__ import annotations

import json
from pathlib import Path

from binoc_vcs.changeset import paths
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import native
from binoc_vcs.integrations import storage_moves
from binoc_vcs.integrations.dvc.entries import (
    STATES,
    Entries,
    about,
    absolute,
    explained,
    hash_of,
    project_folder,
    version_of,
)
from binoc_vcs.sdk import Item, words
from binoc_vcs.sources.dvc import cache, pointers
from binoc_vcs.sources.dvc.workspace import WorkspaceFile
from binoc_vcs.sources.snapshot import EMPTY


def enrich(project: Project, text: bytes, executor: Map = map) -> Entries:
    home = project_folder(project)
    store = cache.DvcProject.at(project.repository, home)
    sides: tuple[dict[str, Item | None], dict[str, Item | None]] = ({}, {})
    try:
        entries: Entries = json.loads(text)
        for state in STATES:
            for entry in entries.get(state, ()):
                for side, version in enumerate(("old", "new")):
                    if state != ("added", "deleted")[side]:
                        path = absolute(version_of(entry["path"], version), home)
                        md5 = version_of(entry["hash"], version)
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
    explained(entries, comparison.changeset(executor, identify=False), comparison, home)
    for state in ("added", "deleted"):
        by_path = {absolute(entry["path"], home): entry for entry in entries.get(state, ())}
        for path in storage_moves.taken_over(
            project.repository, list(by_path), added=state == "added"
        ):
            by_path[path]["binoc"] = about(None, words.sentence(storage_moves.NOTICE))
    return entries


def _by_hash(project: Project, store: cache.DvcProject, path: str, md5: str | None) -> Item:
    """DVC's JSON does not say which algorithm gave a hash, so both cache layouts are tried."""
    schemes = ("md5", "md5-dos2unix")
    outputs = (
        pointers.DvcOutput(pointers.checked_path(path), s, md5 and pointers.checked_hash(md5))
        for s in schemes
    )
    items = [cache.cached(cache.ObjectOrigin(store, output, None)) for output in outputs]
    if present := next((item for item in items if item.present), None):
        return present
    file: Path = project.repository.root / native(path)
    edited = (WorkspaceFile(file, scheme) for scheme in schemes if file.is_file())
    return next((item for item in edited if hash_of(item) == md5), items[0])
