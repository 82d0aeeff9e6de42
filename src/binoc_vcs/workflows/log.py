"""The history of a table, or of a row, a column or a value in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from binoc_vcs.comparison.period import ALL_TIME, Period
from binoc_vcs.comparison.project import Project
from binoc_vcs.git import revisions
from binoc_vcs.history.rows import all_rows, life
from binoc_vcs.history.rows.one_row import RenamedRowError, RowHistory
from binoc_vcs.history.rows.records import Event, Progress, Question, Record, Remark, TableRevision
from binoc_vcs.history.rows.subject import Subject, open_subject
from binoc_vcs.history.rows.walk import Walk


def log(
    project: Project,
    question: Question,
    range: str | None = None,
    period: Period = ALL_TIME,
    progress: Progress = lambda done, total: None,
) -> Iterator[Record | Remark]:
    """Newest first. Nothing is yielded before the row and the column are known to exist."""
    selection = revisions.selection(project.repository, range or "HEAD")
    chosen = None
    if period or selection[1:]:
        chosen = list(filter(period.includes, revisions.log(project.repository, *selection)))

    def start() -> tuple[Subject, Walk[Any]]:
        subject = open_subject(project, question, selection[0], progress)
        return subject, Walk(subject.lineage, chosen)

    records = _records(question, start)
    first = list(islice(records, 1))
    if not (first and first[0].commit):
        yield Remark("No change was found.", warns=False)
    yield from chain(first, records)


def _records(
    question: Question, start: Callable[[], tuple[Subject, Walk[Any]]]
) -> Iterator[Record | Remark]:
    subject, walk = start()
    if question.row is not None:
        try:
            yield from RowHistory(subject, question, walk, None)
        except RenamedRowError as renamed:
            subject, walk = start()
            yield from RowHistory(subject, question, walk, renamed.anchor)
    elif question.narrow:
        yield from all_rows.history(subject, question, walk)
    else:
        yield from life.revisions(subject, walk)


def fields(question: Question) -> Sequence[str]:
    return Event.FIELDS if question.narrow else TableRevision.FIELDS
