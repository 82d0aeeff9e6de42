"""`git binoc difftool` and `driver`: explain the temporary files that git hands over."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import Repository
from binoc_vcs.sdk import Item, Report, Section
from binoc_vcs.sources import disk, git
from binoc_vcs.sources.dvc.pointers import is_pointer
from binoc_vcs.sources.snapshot import Snapshot, changes, files
from binoc_vcs.workflows import render
from binoc_vcs.workflows.comparison import Comparison
from binoc_vcs.workflows.project import Project

Files = Mapping[str, Item | None]
_ABSENT = ("/dev/null", os.devnull)


def difftool(project: Project, local: str, remote: str, merged: str) -> Report:
    if Path(local).is_dir() and Path(remote).is_dir():
        old, new = (
            dict(files(disk.from_path(folder, follow_links=True))) for folder in (local, remote)
        )
        return _report(_comparison(project, old, new))
    path = disk.name_of(merged or Path(remote if remote not in _ABSENT else local).name)
    # After a rename git gives the old path, and the new name only as that of the temporary file.
    name = path if remote in _ABSENT else disk.name_of(Path(remote).name)
    new_path = (
        path
        if name.endswith(posixpath.basename(path))
        else posixpath.join(posixpath.dirname(path), name)
    )
    return _report(_one_file(project, path, local, new_path, remote))


def driver(project: Project, arguments: Sequence[str]) -> Report | bytes:
    """A report on a data file, or git's own diff of anything else."""
    if len(arguments) == 1:
        return os.fsencode(f"* Unmerged path {arguments[0]}\n")
    if len(arguments) not in (7, 9):
        raise BinocError("git calls this with 1, 7 or 9 arguments. Run `git diff` instead.")
    path, old, _, old_mode, new, _, new_mode = arguments[:7]
    new_path = arguments[7] if arguments[7:] else path
    comparison = replace(
        _one_file(project, disk.name_of(path), old, disk.name_of(new_path), new), data_only=True
    )
    left, right = comparison.sides
    if {old_mode, new_mode} & {"120000", "160000"} or not (
        is_pointer(path) or any(changes(left.root, right.root))
    ):
        return _plain_diff(project.repository, path, old, new_path, new)
    report = _report(comparison)
    notices = [f"Renamed from {path} to {new_path}"] * (path != new_path)
    notices += [f"Mode of {new_path} changed from {old_mode} to {new_mode}"] * (
        "." not in (old_mode, new_mode) and old_mode != new_mode
    )
    if not notices and not report.sections[0].changeset.changed:
        notices = [f"{path}: no data changes"]
    return replace(report, sections=(replace(report.sections[0], notice=". ".join(notices)),))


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
    """Both sides lie over HEAD, where a `dvc.lock` finds its `dvc.yaml`."""
    head = replace(git.head(project.objects), tree=None, commit=None)

    def side(name: str, ours: Files, theirs: Files) -> Snapshot:
        for item in filter(None, ours.values()):
            item.executable = None  # temporary files do not keep their modes
        return replace(head.overlaid({**dict.fromkeys(theirs), **ours}), name=name)

    return Comparison(project.objects, side("old", old, new), side("new", new, old), project.config)


def _report(comparison: Comparison) -> Report:
    section = Section(comparison.changeset(identify=False))
    return replace(render.report([section], comparison.config), embedded=True)


def _plain_diff(repository: Repository, path: str, old: str, new_path: str, new: str) -> bytes:
    patch = repository.run(
        "diff", "--no-index", "--no-ext-diff", "--no-color", "--", old, new, success=(0, 1)
    )
    names = [
        "/dev/null" if file in _ABSENT else name
        for file, name in ((old, f"a/{path}"), (new, f"b/{new_path}"))
    ]
    hunks = re.search(rb"^@@.*", patch, re.MULTILINE | re.DOTALL)
    body = (
        f"--- {names[0]}\n+++ {names[1]}\n"
        if hunks
        else f"Files {names[0]} and {names[1]} differ\n" * bool(patch)
    )
    return os.fsencode(f"diff --git a/{path} b/{new_path}\n{body}") + (hunks[0] if hunks else b"")
