"""One self-contained page. It needs no network, and no script except to filter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.renderers import outline
from binoc_vcs.renderers.outline import Outline
from binoc_vcs.sdk import CELLS, ROWS, Report, Section, words

_TOTALS = {
    "rows_added": "rows added",
    "rows_removed": "rows removed",
    "cells_changed": "cells changed",
}
_MAX_TIMELINES = 30
_EXAMPLES = 10


@dataclass(frozen=True)
class Point:
    """A table as of one section of a changelog."""

    section: int
    rows: int | None
    churn: int = 0
    """The rows that were added, removed or modified."""
    label: str = "same"
    """What to say if there is no churn."""


def render(report: Report) -> str:
    report = replace(report, max_examples=max(report.max_examples, _EXAMPLES))
    outlines = [outline.outline(section.changeset, report) for section in report.sections]
    environment = Environment(
        loader=PackageLoader("binoc_vcs.renderers.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "visible": lambda value: words.visible(str(value)),
        "number": "{:,}".format,
    }
    return environment.get_template("report.html").render(
        report=report,
        sections=list(zip(report.sections, outlines, strict=True)),
        tags=sorted(
            {tag for found in outlines for entry in found.everything for tag in entry.tags}
        ),
        timelines=_timelines(report.sections) if report.changelog else {},
        max_timelines=_MAX_TIMELINES,
        outline=outline,
        totals=_totals,
        tree=_tree,
        kinds={"cells": CELLS, "rows": ROWS},
    )


def _totals(section: Section) -> dict[str, int]:
    nodes = list(section.changeset.root.walk())
    changed = (n for n in nodes if n.summary and n.item_type != "directory" and not n.is_set)
    files = {paths.outermost(n.path) for n in changed}
    totals = Counter({"file" if len(files) == 1 else "files": len(files)})
    for node in section.changeset.root.told():
        whole_table = node.details.get("rows", 0)
        totals["rows removed" if node.action == "remove" else "rows added"] += whole_table
        for field, label in _TOTALS.items():
            totals[label] += node.details.get("table", {}).get(field, 0)
    return {label.replace("s ", " ") if n == 1 else label: n for label, n in totals.items() if n}


def _tree(found: Outline) -> dict[str, Any]:
    """Folders as dicts by name; the key "" holds anchors, each with whether it is an alarm."""
    anchors = [(entry.path, str(n), entry.alarming) for n, entry in enumerate(found.entries)]
    for n, claim in enumerate(found.claims):
        anchors += ((path, f"claim{n}", claim.alarming) for path in claim.covers)
    root: dict[str, Any] = {}
    for path, *anchor in sorted(anchors):
        folder = root
        for segment in path.rstrip("/").split("/"):
            folder = folder.setdefault(paths.name(segment) or "?", {})
        folder.setdefault("", []).append(anchor)
    return root


def _timelines(sections: Sequence[Section]) -> dict[str, list[Point]]:
    """Each table with a point for every section, oldest first. The busiest tables lead."""
    known, timelines = _changed_points(sections), {}
    activity = {path: (len(p), sum(x.churn for x in p.values())) for path, p in known.items()}
    for path in sorted(known, key=activity.__getitem__, reverse=True):
        points, rows = [], None
        for number in reversed(range(len(sections))):
            unchanged = Point(number, None if sections[number].notice else rows)
            points.append(known[path].get(number, unchanged))
            rows = points[-1].rows
        timelines[path] = points
    return timelines


def _changed_points(sections: Sequence[Section]) -> dict[str, dict[int, Point]]:
    """By a table's latest path, which is followed through moves, and then by section."""
    known: dict[str, dict[int, Point]] = {}
    for number, section in reversed(list(enumerate(sections))):
        for node in section.changeset.root.told():
            if node.action == "move" and node.sources:
                source = node.sources[0].path
                for old in [path for path in known if paths.contains(source, path)]:
                    known[node.path + old[len(source) :]] = known.pop(old)
            if point := _point(number, node):
                known.setdefault(node.path, {})[number] = point
            elif node.summary and node.action != "move" and not node.children:
                for path in known:  # the file changed, and not as a table that could be read
                    if paths.contains(node.path, path):
                        known[path][number] = Point(number, None, label="unknown")
    return known


def _point(section: int, node: DiffNode) -> Point | None:
    if table := node.details.get("table"):
        churn = table["rows_added"] + table["rows_removed"] + table["rows_modified"]
        return Point(section, table["rows_after"], churn, "changed")
    if (rows := node.details.get("rows")) is not None:
        return Point(section, 0 if node.action == "remove" else rows, rows, "changed")
    return None
