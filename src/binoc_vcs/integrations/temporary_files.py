"""Compare the temporary files that git hands to a difftool or a diff driver."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from binoc_vcs.changeset.model import NO_CHANGE, Changeset
from binoc_vcs.comparison import rendering
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison, sidecars_of
from binoc_vcs.git.repository import native
from binoc_vcs.integrations import storage_moves
from binoc_vcs.sdk import Item, Report, Section
from binoc_vcs.sdk.items import listing
from binoc_vcs.sources import disk, git
from binoc_vcs.sources.dvc.pointers import LOCK, PARAMS, STAGES, SUFFIX, is_pointer
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import Snapshot

Files = Mapping[str, Item | None]
ABSENT = ("/dev/null", os.devnull)


def handover(project: Project, path: str, old: str, new: str) -> Report | None:
    """A notice in place of a comparison, if the file is half of a move between git and DVC."""
    added = old in ABSENT
    if added == (new in ABSENT):
        return None
    if not (
        storage_moves.taken_over(project.repository, [path.removesuffix(SUFFIX)], added=added)
        if is_pointer(path)
        else storage_moves.handed_over(project.repository, path, added=added)
    ):
        return None
    notice = (
        f"{path} {'added to' if added else 'removed from'} git. Its data {storage_moves.NOTICE}"
    )
    section = Section(Changeset("old", "new", NO_CHANGE), notice=notice)
    return replace(rendering.report([section]), embedded=True)


def of_one_file(project: Project, path: str, old: str, new_path: str, new: str) -> Comparison:
    # git has paired the two already. A pointer's outputs, though, are relative to its own path.
    if Path(path).suffix == Path(new_path).suffix and not is_pointer(path):
        path = new_path
    return of_files(project, {path: _item(path, old)}, {new_path: _item(new_path, new)})


def _item(path: str, file: str) -> Item | None:
    if file in ABSENT:
        return None
    item = disk.from_path(file).root
    item.name = posixpath.basename(path)
    return item


def of_files(project: Project, old: Files, new: Files) -> Comparison:
    """Both sides lie over HEAD, so that a folder that holds a new file is not new itself."""
    head = replace(git.head(project.objects), tree=None, commit=None)
    head = head.overlaid(dict.fromkeys(_relatives(project, head, [*old, *new])))
    pipelines = [_pipelines(project, side) for side in (old, new)]

    def side(name: str, ours: Files, theirs: Files, pipeline: Files) -> Snapshot:
        for item in filter(None, ours.values()):
            item.executable = None  # temporary files do not keep their modes
        return replace(head.overlaid({**dict.fromkeys(theirs), **ours, **pipeline}), name=name)

    borrowed = {*pipelines[0], *pipelines[1]}.difference(old, new)
    return Comparison(
        project.objects,
        side("old", old, new, pipelines[0]),
        side("new", new, old, pipelines[1]),
        project.config,
        pathspec=Pathspec.parse(f":(top,literal,exclude){path}" for path in sorted(borrowed)),
    )


def _relatives(project: Project, head: Snapshot, given: Iterable[str]) -> Iterator[str]:
    """The files of HEAD that would be read along with those given, but may be of another age."""
    sidecars = sidecars_of(project.config)

    def family(path: str) -> str | None:
        return sidecars.family(path.removesuffix(SUFFIX))

    families = set(filter(None, map(family, given)))
    for folder in sorted(set(map(posixpath.dirname, families))):
        names = listing(found) if (found := head.find(folder)) else ()
        paths = (posixpath.join(folder, name) for name in names)
        yield from (path for path in paths if family(path) in families)


def _pipelines(project: Project, side: Files) -> Files:
    """git names no revision, so a lock's `dvc.yaml` comes from the commit that brought it."""
    found = {}
    for path, lock in side.items():
        if lock and posixpath.basename(path) == LOCK:
            home = _commit_with(project, path, lock)
            for name in (STAGES, PARAMS):
                sibling = posixpath.join(posixpath.dirname(path), name)
                on_disk = project.repository.root / native(sibling)
                if sibling not in side:
                    now = _item(sibling, str(on_disk)) if on_disk.is_file() else None
                    found[sibling] = home.find(sibling) if home else now
    return found


def _commit_with(project: Project, path: str, file: Item) -> Snapshot | None:
    repository = project.repository
    blob = repository.text("hash-object", "--stdin", stdin=file.read())
    search = ("log", "--all", "--format=%H", f"--find-object={blob}", "--", f":(literal){path}")
    for commit in (repository.ask(*search) or "").split():
        snapshot = git.revision(project.objects, commit)
        if (held := snapshot.find(path)) and held.id == f"git:{blob}":
            return snapshot
    return None


def report(comparison: Comparison, path: str = "", notices: Sequence[str] = ()) -> Report:
    changeset = comparison.changeset(identify=False)
    if path and not changeset.changed:
        covered = is_pointer(path) or comparison.scope.covers(path)
        outcome = "no data changes" if covered else "out of scope, not compared"
        notices = [*notices, f"{path}: {outcome}"]
    section = Section(changeset, notice=", ".join(notices))
    return replace(rendering.report([section], comparison.config), embedded=True)
