"""`git binoc driver`: explain one file in the course of `git diff`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from binoc_vcs.comparison.project import Project
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import Repository
from binoc_vcs.integrations import temporary_files
from binoc_vcs.integrations.temporary_files import ABSENT
from binoc_vcs.sdk import Report
from binoc_vcs.sources import disk
from binoc_vcs.sources.dvc.pointers import is_pointer
from binoc_vcs.sources.snapshot import changes


def driver(project: Project, arguments: Sequence[str]) -> Report | bytes:
    """A report on a data file, or git's own diff of anything else."""
    if len(arguments) == 1:
        return os.fsencode(f"* Unmerged path {arguments[0]}\n")
    if len(arguments) not in (7, 8, 9):
        raise BinocError("git calls this with 1, 7, 8 or 9 arguments. Run `git diff` instead.")
    path, old, _, old_mode, new, _, new_mode = arguments[:7]
    new_path = arguments[7] if arguments[7:] else path
    if path in ABSENT or new_path in ABSENT:  # `git diff --no-index` names an absent side so
        path = new_path = new_path if path in ABSENT else path
    if moved := temporary_files.handover(project, disk.name_of(path), old, new):
        return moved
    comparison = temporary_files.of_one_file(
        project, disk.name_of(path), old, disk.name_of(new_path), new
    )
    comparison = replace(comparison, data_only=True)
    left, right = comparison.sides
    # Under `--no-index` the names differ though nothing was renamed. git's last argument tells.
    moved_by = re.search(r"^(rename|copy) from ", "".join(arguments[8:]), re.MULTILINE)
    header = [f"{moved_by[1]} from {path}", f"{moved_by[1]} to {new_path}"] if moved_by else []
    if old_mode != new_mode and "." not in (old_mode, new_mode):
        header += [f"old mode {old_mode}", f"new mode {new_mode}"]
    found = list(changes(left.root, right.root))
    annexed = any(item and item.external for _, *items in found for item in items)
    is_link = {old_mode, new_mode} & {"120000", "160000"} and not annexed
    if is_link or not (is_pointer(path) or found):
        return _plain_diff(project.repository, path, old, new_path, new, header)
    return temporary_files.report(comparison, disk.name_of(path), header)


def _plain_diff(
    repository: Repository, path: str, old: str, new_path: str, new: str, header: list[str]
) -> bytes:
    """git's own hunks, under the real paths and not those of the temporary files."""
    options = ("--no-index", "--no-ext-diff", "--no-color")
    patch = repository.run("diff", *options, "--", old, new, success=(0, 1))
    before = "/dev/null" if old in ABSENT else f"a/{path}"
    after = "/dev/null" if new in ABSENT else f"b/{new_path}"
    lines = [f"diff --git a/{path} b/{new_path}", *header]
    if hunks := re.search(rb"^@@.*", patch, re.MULTILINE | re.DOTALL):
        lines += [f"--- {before}", f"+++ {after}"]
    elif patch:
        lines.append(f"Files {before} and {after} differ")
    return os.fsencode("\n".join([*lines, ""])) + (hunks[0] if hunks else b"")
