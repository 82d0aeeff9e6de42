"""`git binoc merge`: merge one file by rows where that is safe, and else as git would."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from binoc_vcs import atomic, helpers
from binoc_vcs.changeset import paths
from binoc_vcs.comparison import descriptors
from binoc_vcs.comparison.project import Project, config_in, git_setting
from binoc_vcs.config.model import Config
from binoc_vcs.errors import BinocError
from binoc_vcs.git import line_merge
from binoc_vcs.git.repository import ask_git
from binoc_vcs.sdk.data.merging import MARKER_SIZE, VERSIONS, Doubt, Markers, Merged, MergeRequest
from binoc_vcs.sources import annex, disk, lfs

_MAX_POINTER = 1 << 15
"""git-annex takes no longer file for a pointer."""
_PLACEHOLDERS = ("%X", "%S", "%Y")


def merge(
    files: Sequence[Path],
    *,
    path: str | None = None,
    marker_size: int | None = None,
    labels: Sequence[str] = (),
) -> Merged:
    """Merge base, ours and theirs into the second. `labels` are for ours, base and theirs."""
    versions = [_read(file) for file in files]
    if not files[1].is_file():
        raise BinocError(f"{files[1]} is not a file, so the merge cannot be written to it.")
    shown = path or str(_named(files))
    root, config = _surroundings()
    in_repository = _relative(shown, root)
    described = descriptors.on_disk(root, in_repository)
    style = git_setting("merge.conflictStyle") or "merge"
    markers = Markers(marker_size or _marker_size(shown), _labels(labels), style)
    request = MergeRequest(
        path=paths.of(in_repository),
        versions=versions,
        files=[file if file.is_file() else None for file in files],
        dataset=described.beneath(config.dataset, described),
        markers=markers,
        shows_values=config.history.values != "never",
        merge_lines=partial(by_lines, markers),
    )
    result = merged(request)
    if result.data != versions[1]:
        atomic.write(files[1], result.data)
    return replace(result, messages=[f"{disk.name_of(shown)}: {line}" for line in result.messages])


def merged(request: MergeRequest) -> Merged:
    """The result for three versions, which is not yet written anywhere."""
    base, ours, theirs = request.versions
    if theirs in (base, ours):
        return Merged(ours, True, ["kept ours, as theirs has no other changes"])
    if ours == base:
        return Merged(theirs, True, ["took theirs, as ours is unchanged"])
    try:
        for name, data in zip(VERSIONS, request.versions, strict=True):
            if lfs.is_pointer(data) or (len(data) <= _MAX_POINTER and annex.key_in(data)):
                raise Doubt(f"{name} is a pointer to data outside git")
        result: Merged = helpers.load("merge")(request)
    except Doubt as doubt:
        result = request.merge_lines(request.versions)
        return replace(result, messages=[f"left to git's line merge, as {doubt}", *result.messages])
    return result


def by_lines(markers: Markers, versions: Sequence[bytes]) -> Merged:
    found = line_merge.merge(versions, markers.labels, markers.size, markers.style)
    if found is None:
        return Merged(versions[1], False, ["git cannot merge binary files, so ours is kept"])
    return Merged(*found)


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise BinocError(f"Cannot read {file}: {error.strerror}. Check the path.") from error


def _named(files: Sequence[Path]) -> Path:
    """The file whose name tells the format: ours, unless only another has an extension."""
    base, ours, theirs = files
    return next((file for file in (ours, theirs, base) if file.suffix), ours)


def _surroundings() -> tuple[Path, Config]:
    """The root and the config of the working tree. Outside a repository, of this folder."""
    if not ask_git("rev-parse", "--git-dir"):
        return Path.cwd(), config_in(Path.cwd()) or Config()
    project = Project.find()
    return project.repository.work_tree or Path.cwd(), project.config


def _relative(path: str, root: Path) -> str:
    """A path as the config would name it."""
    relative = os.path.relpath(Path(path).parent.resolve() / Path(path).name, root.resolve())
    return disk.name_of(Path(relative).as_posix())


def _marker_size(path: str) -> int:
    answer = ask_git("check-attr", "conflict-marker-size", "--", path) or ""
    size = answer.rpartition(" ")[2]
    return (size.isdecimal() and int(size)) or MARKER_SIZE


def _labels(given: Sequence[str]) -> list[str]:
    """In the order of `VERSIONS`. Before 2.44, git hands over its placeholders as they are."""
    labels = dict(zip(("ours", "base", "theirs"), given, strict=False))
    known = {name: label for name, label in labels.items() if label not in _PLACEHOLDERS}
    return [" ".join(known.get(name, name).splitlines()) for name in VERSIONS]
