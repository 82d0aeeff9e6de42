"""`git binoc difftool`: explain two files or folders for `git difftool`."""

from __future__ import annotations

import posixpath
from pathlib import Path

from binoc_vcs.comparison.project import Project
from binoc_vcs.integrations import temporary_files
from binoc_vcs.integrations.temporary_files import ABSENT
from binoc_vcs.sdk import Report
from binoc_vcs.sources import disk
from binoc_vcs.sources.snapshot import files


def difftool(project: Project, local: str, remote: str, merged: str) -> Report:
    if Path(local).is_dir() and Path(remote).is_dir():
        old, new = (dict(files(disk.from_path(p, follow_links=True))) for p in (local, remote))
        return temporary_files.report(temporary_files.of_files(project, old, new))
    path = disk.name_of(merged or Path(remote if remote not in ABSENT else local).name)
    if moved := temporary_files.handover(project, path, local, remote):
        return moved
    # After a rename git gives the old path, and the new name only as that of the temporary file.
    name = path if remote in ABSENT else disk.name_of(Path(remote).name)
    renamed = not name.endswith(posixpath.basename(path))
    new_path = posixpath.join(posixpath.dirname(path), name) if renamed else path
    return temporary_files.report(
        temporary_files.of_one_file(project, path, local, new_path, remote), path
    )
