"""The Python API. Import it from `binoc_vcs`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.comparison import arguments
from binoc_vcs.comparison import rendering as renders
from binoc_vcs.comparison.period import Period
from binoc_vcs.comparison.project import Project
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk.report import Section, Verbosity
from binoc_vcs.workflows import changelog as changelogs
from binoc_vcs.workflows import diff as diffs
from binoc_vcs.workflows import extract as extracts
from binoc_vcs.workflows import previews

__all__ = [
    "BinocError",
    "Changeset",
    "DiffNode",
    "blame",
    "changelog",
    "diff",
    "extract",
    "load",
    "log",
    "render",
]
Place = str | Path


def diff(
    a: Place | None = None,
    b: Place | None = None,
    *,
    repo: Place | None = None,
    paths: Sequence[Place] = (),
    staged: bool = False,
    no_index: bool = False,
    config: Place | None = None,
    key: Sequence[str] = (),
    fetch: bool = False,
) -> Changeset:
    """Compare as `git binoc-diff A B` does; with `no_index`, two plain files or folders."""
    names = [str(name) for name in (a, b) if name is not None]
    if no_index:
        [comparison] = arguments.of_paths(names, config=_path(config), key=_several(key))
    else:
        project = Project.find(_path(repo), fetch=fetch)
        comparison = arguments.of_revisions(
            project, names, _several(paths), staged=staged, config=_path(config), key=_several(key)
        )
    return diffs.explain(comparison)


def extract(
    source: Place | Changeset,
    node: str,
    aspect: str = "content",
    *,
    repo: Place | None = None,
    snapshots: Sequence[Place] = (),
    config: Place | None = None,
    spreadsheet_safe: bool = False,
) -> Iterator[bytes]:
    """The changed data of one node, in chunks. `source` is a range, commit, file or changeset."""
    return extracts.extract(
        source,
        node,
        aspect,
        repository=_path(repo),
        snapshots=snapshots,
        config=_path(config),
        spreadsheet_safe=spreadsheet_safe,
    )


def changelog(
    revisions: str | None = None,
    *,
    repo: Place | None = None,
    paths: Sequence[Place] = (),
    releases: bool = False,
) -> list[Changeset]:
    """A changeset for each commit that changed data, or for each release. Newest first."""
    sections = changelogs.of_history(
        Project.find(_path(repo)), revisions, _several(paths), releases=releases
    )
    return [section.labelled() for section in sections]


def log(
    path: Place,
    revisions: str | None = None,
    *,
    repo: Place | None = None,
    row: str | None = None,
    column: str | None = None,
    value: str | None = None,
    since: str | None = None,
    until: str | None = None,
    key: Sequence[str] = (),
    fetch: bool = False,
) -> list[dict[str, Any]]:
    """The records of `git binoc log --format json`, newest first."""
    from binoc_vcs.history.rows import lines
    from binoc_vcs.history.rows.records import Question
    from binoc_vcs.workflows import log as logs

    columns = () if column is None else (column,)
    question = Question(str(path), _text(row), columns, _text(value), _several(key))
    project = Project.find(_path(repo), fetch=fetch)
    return lines.as_dicts(logs.log(project, question, revisions, Period.parse(since, until)))


def blame(
    path: Place,
    revision: str | None = None,
    *,
    repo: Place | None = None,
    row: str | None = None,
    column: str | Sequence[str] = (),
    key: Sequence[str] = (),
    fetch: bool = False,
) -> list[dict[str, Any]]:
    """The records of `git binoc blame --format json`. `column` is one name or several."""
    from binoc_vcs.history.rows import lines
    from binoc_vcs.history.rows.records import Question
    from binoc_vcs.workflows import blame as blames

    question = Question(str(path), _text(row), _several(column), key=_several(key))
    return lines.as_dicts(blames.blame(Project.find(_path(repo), fetch=fetch), question, revision))


def load(path: Place) -> Changeset:
    """Read a file that holds one changeset, ours or binoc's."""
    return renders.load_one(path)


def render(
    changesets: Changeset | Sequence[Changeset],
    format: str = "markdown",
    *,
    verbosity: Verbosity = "examples",
    repo: Place | None = None,
    config: Place | None = None,
    max_rows: int | None = None,
) -> str:
    """One changeset as a report, or several as a changelog. HTML reads rows as `extract` does."""
    every = [changesets] if isinstance(changesets, Changeset) else changesets
    report = renders.report(map(Section.of, every))
    report = replace(report, origin=previews.Held(_path(repo), config=_path(config)))
    report = replace(report, changelog=every is changesets, verbosity=verbosity, max_rows=max_rows)
    return renders.renderer(format)(report)


def _path(place: Place | None) -> Path | None:
    return None if place is None else Path(place).absolute()


def _text(value: object) -> str | None:
    """A number is a natural way to give a key."""
    return None if value is None else str(value)


def _several(names: Place | Sequence[Place]) -> Sequence[str]:
    return [str(name) for name in ([names] if isinstance(names, str | Path) else names)]
