"""The words for the records of `log` and `blame`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from binoc_vcs.frozen import frozen
from binoc_vcs.git.revisions import Commit
from binoc_vcs.history.rows.records import (
    Blame,
    Caveat,
    Event,
    Question,
    Record,
    Remark,
    TableRevision,
    short,
)
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data.artifacts import NULL, Cell, text
from binoc_vcs.sdk.values import NULL_SHOWN
from binoc_vcs.tables.geometry import naming

_log = logging.getLogger(__name__)
_MAX_VALUE = 80
_BLANKS: Mapping[Cell, str] = {None: "absent", NULL: "null"}
MARKS: Mapping[Caveat, tuple[str, str]] = {
    Caveat.OLDER: ("^", "nothing before this commit can be read, so the value may be older"),
    Caveat.GAP: ("~", "the change was made in this commit or in an unreadable one before it"),
    Caveat.GUESS: (
        "?",
        "the row was matched with its earlier version by likeness, and not by a key",
    ),
    Caveat.UNMATCHED: ("!", "too much changed in this commit to follow the row; --key may help"),
    Caveat.IGNORED: ("*", "a later commit changed the value, and is in blame.ignoreRevsFile"),
}
"""The sign after a commit's id in `blame`, and what it means."""
_NOTES: Mapping[Caveat, str] = {
    Caveat.GUESS: "row matched by likeness",
    Caveat.GAP: "here or in the gap before",
    Caveat.OLDER: "perhaps earlier",
}
"""The same for an event of `log`."""


@frozen
class ListingLine:
    """One line of a listing, without any markup."""

    commit: str
    date: str
    author: str
    cells: tuple[str, ...]
    subject: str = ""
    continues: bool = False
    """Whether the line before is of the same commit."""


def of_log(records: Iterable[Record | Remark], *, one_row: bool) -> Iterator[ListingLine | Remark]:
    """Only remarks about the whole history remain remarks."""
    for commit, group in groupby(records, lambda record: record.commit):
        if commit is None:
            yield from (record for record in group if isinstance(record, Remark))
            continue
        for n, cells in enumerate(_of_commit(group, one_row=one_row)):
            yield ListingLine(
                short(commit), commit.date, commit.author, cells, commit.subject, bool(n)
            )


def blame_headings(question: Question) -> list[str]:
    """A line leaves out the row or the column if all lines have the same."""
    row = ["Row"] * (question.row is None)
    if row and len(question.columns) < 2:
        return [*row, *question.columns]
    return [*row, "Column", "Value"]


def of_blame(
    records: Iterable[Record | Remark], question: Question
) -> Iterator[ListingLine | Remark]:
    """The marks that were used are explained at the end."""
    used = Caveat.NONE
    for record in records:
        if isinstance(record, Blame):
            used |= record.doubt
            marks = "".join(mark for doubt, (mark, _) in MARKS.items() if record.doubt & doubt)
            cells = (str(record.row),) * (question.row is None)
            if record.column is not None:
                named = question.row is not None or len(question.columns) > 1
                cells += (record.column,) * named + (_shown(record.value),)
            commit = record.commit
            yield ListingLine(
                short(commit) + marks, commit.date, commit.author, cells, commit.subject
            )
        elif isinstance(record, Remark):
            yield Remark(of_remark(record), warns=record.warns)
    yield from (Remark(" ".join(MARKS[doubt])) for doubt in MARKS if used & doubt)


def without_remarks(
    records: Iterable[Record | Remark], say: Callable[[Remark], None]
) -> Iterator[Record]:
    """For the formats that have only fields. What those cannot hold is given to `say`, once."""
    said: set[Remark] = set()
    for record in records:
        for remark in _caveats(record):
            if remark not in said:
                said.add(remark)
                say(remark)
        if not isinstance(record, Remark):
            yield record


def as_dicts(records: Iterable[Record | Remark]) -> list[dict[str, Any]]:
    """For Python, where remarks are logged."""

    def say(remark: Remark) -> None:
        _log.log(logging.WARNING if remark.warns else logging.INFO, remark.text)

    return [record.fields() for record in without_remarks(records, say)]


def _caveats(record: Record | Remark) -> Iterator[Remark]:
    if isinstance(record, Remark):
        yield Remark(of_remark(record), warns=record.warns)
    elif isinstance(record, Event | Blame):
        reasons = (reason for doubt, (_, reason) in MARKS.items() if record.doubt & doubt)
        yield from (Remark(_at(record.commit, f"for some rows, {reason}")) for reason in reasons)
    if isinstance(record, Event) and record.respelled:
        yield Remark(_at(record.commit, "some numbers or dates were only respelled"), warns=False)
    if isinstance(record, Event) and record.restored:
        yield Remark(_at(record.commit, f"{record.row} was restored"), warns=False)


def of_remark(remark: Remark) -> str:
    return _at(remark.commit, remark.text) if remark.commit else remark.text


def _at(commit: Commit, said: str) -> str:
    return f"At {short(commit)}, {said}."


def _of_commit(records: Iterable[Record | Remark], *, one_row: bool) -> Iterator[tuple[str, ...]]:
    """Across rows, a commit's respellings are told once. In one row, its new and lost columns."""
    respelled, example = 0, ""
    columns: dict[str, list[Event]] = {"added": [], "removed": []}
    for record in records:
        if isinstance(record, TableRevision):
            size = "gap" if record.gap else f"{record.rows:,} × {record.columns:,}"
            yield size, record.summary
        elif isinstance(record, Remark):
            yield (f"[{record.text}]",)
        elif isinstance(record, Event) and record.respelled and not one_row:
            respelled, example = respelled + 1, example or _event(record, named=True)
        elif isinstance(record, Event) and record.with_column and one_row:
            columns["removed" if record.new is None else "added"].append(record)
        elif isinstance(record, Event):
            yield (_event(record, named=not one_row),)
    if respelled:
        yield (example + f", and {words.count(respelled - 1, 'other cell')}" * (respelled > 1),)
    for verb, events in columns.items():
        if events:
            values = words.series(f"{e.column} {_shown(e.new or e.old)}" for e in events)
            yield (f"column{'s' * (len(events) > 1)} {verb}: {values}{_notes(events[0])}",)


def _event(event: Event, *, named: bool) -> str:
    column = f"column {'removed' if event.new is None else 'added'}"
    end = _notes(event, *[column] * event.with_column)
    if event.action == "modify":
        return f"{f'{event.row}: ' * named}{event.column} {_change(event.old, event.new)}{end}"
    verb = "restored" if event.restored else "added" if event.action == "add" else "removed"
    value = event.new if event.action == "add" else event.old
    cell = f", with {event.column} {_shown(value)}" if event.column else ""
    return f"{event.row} {verb}{cell}{end}"


def _notes(event: Event, *first: str) -> str:
    notes = [*first, *["respelled"] * event.respelled, *["since its removal"] * event.since_removal]
    notes += (note for doubt, note in _NOTES.items() if event.doubt & doubt)
    return f" [{'; '.join(notes)}]" if notes else ""


def _change(old: Cell, new: Cell) -> str:
    if naming.of_cell(old) or naming.of_cell(new):
        return f"{_shown(old)} → {_shown(new)}" if _shown(old) != _shown(new) else "changed"
    if not (text(old) or text(new)):
        return " → ".join(_BLANKS.get(cell, "empty") for cell in (old, new))
    if not (text(old) and text(new)):
        return f"{_shown(old)} → {_shown(new)}"
    return " → ".join(map(words.quote, words.focus(text(old), text(new), _MAX_VALUE)))


def _shown(cell: Cell) -> str:
    if described := naming.of_cell(cell):
        return f"({described})"
    return NULL_SHOWN if cell == NULL else words.shown(text(cell), _MAX_VALUE)
