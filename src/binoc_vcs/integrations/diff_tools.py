"""`git binoc difftool` and `driver`: explain the temporary files that git hands over."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from binoc_vcs.changeset.model import NO_CHANGE, Changeset
from binoc_vcs.comparison import rendering
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import Repository, native
from binoc_vcs.integrations import storage_moves
from binoc_vcs.sdk import Item, Report, Section
from binoc_vcs.sources import disk, git
from binoc_vcs.sources.dvc.pointers import LOCK, PARAMS, STAGES, SUFFIX, is_pointer
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import Snapshot, changes, files

Files = Mapping[str, Item | None]
_ABSENT = ("/dev/null", os.devnull)


def difftool(project: Project, local: str, remote: str, merged: str) -> Report:
    if Path(local).is_dir() and Path(remote).is_dir():
        old, new = (dict(files(disk.from_path(p, follow_links=True))) for p in (local, remote))
        return _report(_comparison(project, old, new))
    path = disk.name_of(merged or Path(remote if remote not in _ABSENT else local).name)
    if moved := _handover(project, path, local, remote):
        return moved
    # After a rename git gives the old path, and the new name only as that of the temporary file.
    name = path if remote in _ABSENT else disk.name_of(Path(remote).name)
    renamed = not name.endswith(posixpath.basename(path))
    new_path = posixpath.join(posixpath.dirname(path), name) if renamed else path
    return _report(_one_file(project, path, local, new_path, remote), path)


def driver(project: Project, arguments: Sequence[str]) -> Report | bytes:
    """A report on a data file, or git's own diff of anything else."""
    if len(arguments) == 1:
        return os.fsencode(f"* Unmerged path {arguments[0]}\n")
    if len(arguments) not in (7, 9):
        raise BinocError("git calls this with 1, 7 or 9 arguments. Run `git diff` instead.")
    path, old, _, old_mode, new, _, new_mode = arguments[:7]
    new_path = arguments[7] if arguments[7:] else path
    if moved := _handover(project, disk.name_of(path), old, new):
        return moved
    comparison = _one_file(project, disk.name_of(path), old, disk.name_of(new_path), new)
    comparison = replace(comparison, data_only=True)
    left, right = comparison.sides
    header = [] if path == new_path else [f"rename from {path}", f"rename to {new_path}"]
    if old_mode != new_mode and "." not in (old_mode, new_mode):
        header += [f"old mode {old_mode}", f"new mode {new_mode}"]
    is_link = {old_mode, new_mode} & {"120000", "160000"}
    if is_link or not (is_pointer(path) or any(changes(left.root, right.root))):
        return _plain_diff(project.repository, path, old, new_path, new, header)
    return _report(comparison, disk.name_of(path), header)


def _handover(project: Project, path: str, old: str, new: str) -> Report | None:
    """For a file that came or went, and may be half of a move between git and DVC."""
    added = old in _ABSENT
    if added == (new in _ABSENT):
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


def _one_file(project: Project, path: str, old: str, new_path: str, new: str) -> Comparison:
    # git has paired the two already. A pointer's outputs, though, are relative to its own path.
    if Path(path).suffix == Path(new_path).suffix and not is_pointer(path):
        path = new_path
    return _comparison(project, {path: _item(path, old)}, {new_path: _item(new_path, new)})


def _item(path: str, file: str) -> Item | None:
    if file in _ABSENT:
        return None
    item = disk.from_path(file).root
    item.name = posixpath.basename(path)
    return item


def _comparison(project: Project, old: Files, new: Files) -> Comparison:
    """Both sides lie over HEAD, so that a folder that holds a new file is not new itself."""
    head = replace(git.head(project.objects), tree=None, commit=None)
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


def _report(comparison: Comparison, path: str = "", notices: Sequence[str] = ()) -> Report:
    changeset = comparison.changeset(identify=False)
    if path and not changeset.changed:
        covered = is_pointer(path) or comparison.scope.covers(path)
        outcome = "no data changes" if covered else "out of scope, not compared"
        notices = [*notices, f"{path}: {outcome}"]
    section = Section(changeset, notice=", ".join(notices))
    return replace(rendering.report([section], comparison.config), embedded=True)


def _plain_diff(
    repository: Repository, path: str, old: str, new_path: str, new: str, header: list[str]
) -> bytes:
    """git's own hunks, under the real paths and not those of the temporary files."""
    options = ("--no-index", "--no-ext-diff", "--no-color")
    patch = repository.run("diff", *options, "--", old, new, success=(0, 1))
    before = "/dev/null" if old in _ABSENT else f"a/{path}"
    after = "/dev/null" if new in _ABSENT else f"b/{new_path}"
    lines = [f"diff --git a/{path} b/{new_path}", *header]
    if hunks := re.search(rb"^@@.*", patch, re.MULTILINE | re.DOTALL):
        lines += [f"--- {before}", f"+++ {after}"]
    elif patch:
        lines.append(f"Files {before} and {after} differ")
    return os.fsencode("\n".join([*lines, ""])) + (hunks[0] if hunks else b"")
