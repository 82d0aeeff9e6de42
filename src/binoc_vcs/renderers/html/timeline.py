"""Each table's size through a changelog, with the changes of its columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.renderers.html import counts
from binoc_vcs.sdk import Section, words

_MARGIN = 3
"""The percentage of the width that is left after the newest point, for its level to be seen."""
_REMOVED = "removed"


class TableSize(NamedTuple):
    """A table as one section left it."""

    section: int
    x: float
    """From 0 for the oldest section to 100."""
    rows: int | None
    """None from where the table is gone, or is not known."""
    said: str = ""
    schema: str = ""
    rows_before: int | None = None


@dataclass
class Timeline:
    path: str
    start: float = 0
    """From where on the table was as its first point found it."""
    points: list[TableSize] = field(default_factory=list)
    """Oldest first."""

    @property
    def most(self) -> int:
        return max(max(point.rows or 0, point.rows_before or 0) for point in self.points)

    @property
    def steps(self) -> Iterator[tuple[float, float, float]]:
        """Where each known size starts and ends, and its share of the largest."""
        ends = [*(point.x for point in self.points[1:]), 100]
        first = self.points[0]
        levels = [(self.start, first.x, first.rows_before)]
        levels += [(p.x, end, p.rows) for p, end in zip(self.points, ends, strict=True)]
        for start, end, rows in levels:
            if rows is not None and end > start:
                yield start, end, rows / (self.most or 1)


def of(sections: Sequence[Section]) -> list[Timeline]:
    """Sections come newest first. Tables are followed through moves."""
    found: dict[str, Timeline] = {}
    touched: dict[str, float] = {}
    for number, x in reversed(list(enumerate(_places(sections)))):
        section = sections[number]
        if section.notice and not section.changeset.changed:
            touched[""] = x
            for line in found.values():
                if line.points[-1].rows is not None:
                    line.points.append(TableSize(number, x, None, "unknown"))
        for node in section.changeset.root.told():
            _follow_move(node, found)
            for path, point in _points(node, number, x, found):
                start = max(touched.get(place, 0) for place in (path, *paths.ancestors(path), ""))
                found.setdefault(path, Timeline(path, start)).points.append(point)
            if node.action != "modify" or not node.children:
                touched[node.path] = x
    return sorted(found.values(), key=_rank)


def _rank(line: Timeline) -> tuple[bool, int, int, str]:
    """The tables that are still there lead, and among them those that changed most often."""
    return line.points[-1].said == _REMOVED, -len(line.points), -line.most, line.path


def _places(sections: Sequence[Section]) -> list[float]:
    """By date, with the sections of one day spread over it. Without dates in order, evenly."""
    oldest_first = sections[::-1]
    try:
        days = [date.fromisoformat(s.date).toordinal() for s in oldest_first if s.date]
    except ValueError:
        days = []
    if len(days) == len(sections) - 1 and days and not sections[0].date:  # what is unreleased
        days.append(days[-1] + (days[-1] - days[0]) // len(days))
    if len(days) != len(sections) or days != sorted(days):
        days = [0] * len(sections)
    in_day, seen, times = Counter(days), Counter[int](), []
    for day in days:
        times.append(day - days[0] + seen[day] / in_day[day])
        seen[day] += 1
    return [round((100 - _MARGIN) * time / (times[-1] or 1), 2) for time in reversed(times)]


def _follow_move(node: DiffNode, found: dict[str, Timeline]) -> None:
    if node.action == "move" and node.sources:
        source = node.sources[0].path
        for old in [path for path in found if paths.contains(source, path)]:
            line = found.pop(old)
            line.path = node.path + old[len(source) :]
            found[line.path] = line


def _points(
    node: DiffNode, section: int, x: float, found: dict[str, Timeline]
) -> list[tuple[str, TableSize]]:
    if tables := counts.tables(node):
        return [
            (paths.child(node.path, name, opened=True) if name else node.path, point)
            for name, table in tables.items()
            for point in [_point(node, table, section, x)]
        ]
    same_rows = node.action == "move" or node.tags & words.tags("format-only", "mode-change")
    if not node.summary or node.children or same_rows:
        return []
    said = _REMOVED if node.action == "remove" else "unknown"
    return [(p, TableSize(section, x, None, said)) for p in found if paths.contains(node.path, p)]


def _point(node: DiffNode, table: counts.Counts, section: int, x: float) -> TableSize:
    if node.action == "remove":
        return TableSize(section, x, None, _REMOVED, rows_before=table["rows_before"])
    if node.action == "add":
        return TableSize(section, x, table["rows_after"], "new table")
    said = ", ".join(f"{table[f]:,} {f.partition('_')[2]}" for f in counts.ROW_FIELDS if table[f])
    schema = [
        f"{words.count(len(table[f]), 'column')} {f.partition('_')[2]} "
        f"({words.series(map(words.quote, table[f]), 4)})"
        for f in counts.COLUMN_FIELDS
        if table[f]
    ]
    if not schema and "binoc.schema-change" in node.tags:
        schema = ["types or constraints changed"]
    if node.details.get("shards_uncounted"):
        return TableSize(section, x, None, "unknown", "; ".join(schema))
    return TableSize(section, x, table["rows_after"], said, "; ".join(schema), table["rows_before"])
