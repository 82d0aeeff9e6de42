"""Which files of a folder DVC tracks: those that `.dvcignore` files and nested projects leave."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.patterns import glob

_FILE = ".dvcignore"
_ALWAYS_IGNORED = (".hg/", ".git", ".dvc/")


@frozen
class _Rules:
    """The patterns in force in one folder, all relative to the project."""

    project: Path
    patterns: tuple[str, ...] = _ALWAYS_IGNORED

    def within(self, folder: Path) -> _Rules:
        """Add the folder's own file, unless that is itself ignored."""
        file = folder / _FILE
        if not file.is_file() or self.ignore(file, is_folder=False):
            return self
        lines = (line.strip() for line in file.read_text("utf-8", "replace").splitlines())
        own = [line for line in lines if line and not line.startswith("#")]
        if folder != self.project:
            own = [_from_above(self._name(folder), pattern) for pattern in own]
        return _Rules(self.project, (*self.patterns, *own))

    def ignore(self, path: Path, *, is_folder: bool) -> bool:
        """The last pattern that matches decides, so a nested file outranks those above it."""
        name = self._name(path)
        for pattern in reversed(self.patterns):
            if is_folder:
                matched = _matches(pattern, name) or _matches(pattern, name + "/")
            else:
                matched = not pattern.endswith("/") and _matches(pattern, name)
            if matched:
                return bool(glob(pattern).include)
        return False

    def _name(self, path: Path) -> str:
        return "/".join(path.parts[len(self.project.parts) :])


def tracked_files(output: Path, project: Path) -> list[Path] | None:
    """The files that `dvc add` would take from a folder. None if DVC does not look at it."""
    rules = _Rules(project)
    for folder in reversed((output, *output.parents)):
        if folder != project and folder.is_relative_to(project):
            rules = rules.within(folder.parent)
            if rules.ignore(folder, is_folder=True):
                return None
    return list(_walk(output, rules))


def _walk(folder: Path, rules: _Rules) -> Iterator[Path]:
    """An ignored folder is not entered, so no later pattern can bring back a file in it."""
    rules = rules.within(folder)
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        path = folder / entry.name
        if entry.is_dir(follow_symlinks=False):
            if not (rules.ignore(path, is_folder=True) or (path / ".dvc").exists()):
                yield from _walk(path, rules)
        elif entry.is_file() and not rules.ignore(path, is_folder=False):
            yield path


def _matches(pattern: str, name: str) -> bool:
    """DVC, unlike git, takes only a match at the start, so `*/` matches nothing."""
    found = glob(pattern).match_file(name)
    return found is not None and found.match.start() == 0


def _from_above(folder: str, pattern: str) -> str:
    """A pattern of a nested file, as the project's own file would write it."""
    negation, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    anchored = "/" in body[:-1] and not body.startswith("**/")
    body = body.removeprefix("/") if anchored else "**/" + body.removeprefix("**/")
    return f"{negation}/{folder}/{body}"
