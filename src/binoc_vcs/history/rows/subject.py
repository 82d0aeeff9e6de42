"""Open the table that `log` or `blame` was asked about, at the newest version that can be read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from binoc_vcs.comparison.project import Project
from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.git.revisions import Commit
from binoc_vcs.history.rows import lookup, places, records
from binoc_vcs.history.rows.lineage import Lineage
from binoc_vcs.history.rows.records import Progress, Question, Remark
from binoc_vcs.history.rows.sightings import Finder, Sighting
from binoc_vcs.history.rows.versions import NO_TABLE, Gap, TableVersion, shown_path
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data.semantics import TableSettings, settings_in


@dataclass
class Subject:
    lineage: Lineage
    newest: list[TableVersion]
    """One, unless the last commit is a gap that merged several. A walk takes them from here."""
    gaps: Sequence[Gap]
    """What came after them, newest first."""


def open_subject(
    project: Project, question: Question, tip: str | None, progress: Progress
) -> Subject:
    """Without the id of a `tip`, history starts at the working tree."""
    if "" in (question.row, *question.columns):
        raise BinocError("--row and --column need a name, and this one is empty.")
    commits = _commits(project, tip)
    finder = Finder(project, tuple(question.key))
    path = places.logical(finder, commits[0], question.path)
    lineage = Lineage(finder, commits, progress)
    sighting = finder.look(commits[0], path)
    newest, gaps = lineage.newest(sighting)
    if not newest or (gaps and gaps[0].cause == NO_TABLE and _holds_others(sighting)):
        raise _no_table(finder, commits[0], path, gaps)
    lineage.settings = _settings(finder, newest[0], question.columns)
    for version in newest:
        version.settings = lineage.settings
    for name in question.key:
        if newest[0].count and not newest[0].has_field(name):
            raise lookup.no_such_column(newest[0], name, ever=False)
    return Subject(lineage, newest, [_or_moved(finder, gap, newest[0]) for gap in gaps])


def how_matched(version: TableVersion) -> Iterator[Remark]:
    if not version.count:
        return
    if not version.key.names:
        if version.settings.row_identity.fallback != "position":
            yield Remark(
                "The table has no key, so rows were matched by their content.", warns=False
            )
    elif not version.key.declared:
        key = words.series(map(words.quote, version.key.names))
        yield Remark(f"Rows are known by {key} (an inferred key).", warns=False)


def _commits(project: Project, tip: str | None) -> list[Commit]:
    repository = project.repository
    tips = [tip] if tip else revisions.next_parents(repository)
    commits = revisions.log(repository, "--date-order", *tips) if tips else []
    return commits if tip else [records.uncommitted(tips), *commits]


def _settings(finder: Finder, version: TableVersion, asked: Sequence[str]) -> TableSettings:
    """Today's settings apply to all of history. A column that is asked for is not ignored."""
    assert version.sighting.located
    own = version.sighting.located.context.dataset()
    dataset = replace(own, tables=replace(own.tables, **vars(finder.config.dataset.tables)))
    settings = settings_in(dataset, version.node)
    wanted = {*asked, *map(version.holder, asked)}
    ignored = tuple(name for name in settings.ignore_columns or () if name not in wanted)
    return replace(settings, ignore_columns=ignored)


def _holds_others(sighting: Sighting) -> bool:
    return bool(sighting.located and sighting.located.context.expand(sighting.located.node))


def _or_moved(finder: Finder, gap: Gap, last: TableVersion) -> Gap:
    if gap.kind == "deleted" and (found := finder.elsewhere(gap.commit, last.sighting)):
        where = words.series(shown_path(sighting.path) for sighting in found)
        return replace(gap, kind="moved", cause=f"moved to {where}")
    return gap


def _no_table(finder: Finder, commit: Commit, path: str, gaps: Sequence[Gap]) -> BinocError:
    unread = next((gap for gap in gaps if gap.hides_changes), None)
    if unread and unread.cause != NO_TABLE:
        said = (
            f"No version of {path} can be read. At {records.short(unread.commit)}, {unread.cause}"
        )
        return BinocError(f"{said}.")
    said = f"{path or 'The repository'} is not one table." if gaps else f"No commit has {path}."
    if gaps and path.lower().endswith((".json", ".yaml", ".yml")):
        said += " If it has several lists of records, name one in the config's parse.records_path."
    return BinocError(said + places.tables_near(finder, commit, path))
