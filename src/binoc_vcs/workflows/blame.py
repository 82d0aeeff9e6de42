"""The commit that last changed each row or cell of a table."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from binoc_vcs.comparison.project import Project
from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.git.repository import Repository, native
from binoc_vcs.history.rows import lookup
from binoc_vcs.history.rows.blame import Blamer
from binoc_vcs.history.rows.records import (
    UNCOMMITTED,
    Blame,
    Caveat,
    Progress,
    Question,
    Remark,
    short,
)
from binoc_vcs.history.rows.subject import Subject, how_matched, open_subject
from binoc_vcs.history.rows.versions import TableVersion
from binoc_vcs.tables.align.matching import ignored_columns
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.rows import chunk_size

_log = logging.getLogger(__name__)


def blame(
    project: Project,
    question: Question,
    revision: str | None = None,
    progress: Progress = lambda done, total: None,
) -> Iterator[Blame | Remark]:
    """In the table's order. Without a `revision`, the working tree's table is blamed."""
    repository = project.repository
    if revision and revisions.endpoints(repository, revision):
        raise BinocError(f"blame takes one revision, and '{revision}' is a range. log takes those.")
    live = revision is None and repository.work_tree is not None
    tip = None if live else revisions.resolve(repository, revision or "HEAD")
    subject = open_subject(project, question, tip, progress)
    version = _present(subject)
    for name in question.columns:
        if not version.has_field(name):
            raise lookup.no_such_column(version, name, ever=False)
    rows, remarks = _rows(version, question.row)
    ignored = ignored_columns(version.settings)
    fields = list(dict.fromkeys(question.columns)) or [
        c for c in version.columns if c not in ignored
    ]
    if not fields and len(rows):
        raise BinocError(
            f"The config ignores every column of {version.path}. Name one with --column."
        )
    whole_rows = not question.narrow
    blamer = Blamer(
        subject.lineage, rows, fields, whole_rows=whole_rows, ignored=_ignored_commits(repository)
    )
    blamer.run(version)
    yield from _records(version, rows, [None] if whole_rows else fields, blamer)
    if not len(rows):
        yield Remark(f"{version.path} has no rows.", warns=False)
    yield from dict.fromkeys([*blamer.remarks, *remarks, *how_matched(version)])


def _present(subject: Subject) -> TableVersion:
    version = subject.newest[0]
    if not subject.gaps:
        return version
    gap = subject.gaps[-1]
    where = "In the working tree" if gap.commit.oid == UNCOMMITTED else f"At {short(gap.commit)}"
    raise BinocError(
        f"Cannot blame {version.path}. {where}, {gap.cause}. "
        f"Name the last version that can be read: {short(version.commit)}."
    )


def _rows(version: TableVersion, name: str | None) -> tuple[Indexes, list[Remark]]:
    if name is None:
        return np.arange(version.count), []
    row, remarks = lookup.one_row(version, name)
    if row is None:
        raise lookup.no_such_row(version, name, ever=False)
    return np.array([row]), remarks


def _records(
    version: TableVersion, rows: Indexes, fields: Sequence[str | None], blamer: Blamer
) -> Iterator[Blame]:
    size = chunk_size(version.rows)
    for start, batch in zip(range(0, len(rows), size), version.rows.fetch(rows, size), strict=True):
        part = slice(start, start + size)
        values = [version.column(f, batch) if f else [None] * len(batch) for f in fields]
        found, doubts = blamer.found[part].tolist(), blamer.doubts[part].tolist()
        for n, name in enumerate(version.namer.names(rows[part], batch)):
            for place, field in enumerate(fields):
                commit = blamer.commits[found[n][place]]
                yield Blame(commit, name, field, values[place][n], Caveat(doubts[n][place]))


def _ignored_commits(repository: Repository) -> set[str]:
    """The commits in each `blame.ignoreRevsFile`. As in git, an empty name clears the list."""
    names = repository.ask("config", "-z", "--type=path", "--get-all", "blame.ignoreRevsFile") or ""
    found: set[str] = set()
    for name in names.split("\0")[:-1]:
        if not name:
            found.clear()
            continue
        file = (repository.work_tree or repository.git_dir) / Path(native(name))
        try:
            lines = file.read_text("utf-8-sig", "replace").splitlines()
        except OSError as error:
            _log.warning("blame.ignoreRevsFile is not used: %s: %s.", name, error.strerror)
            continue
        found.update(line.partition("#")[0].strip().lower() for line in lines)
    return found
