"""Limits that a table's recent history suggests: room for what is usual, and little more."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import count

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.changeset.tags import DAMAGE
from binoc_vcs.comparison.project import Project
from binoc_vcs.frozen import frozen
from binoc_vcs.gate.measures import Measure, measures
from binoc_vcs.git import revisions
from binoc_vcs.history.steps import commit_steps
from binoc_vcs.history.store import NoteStore
from binoc_vcs.sdk.data.limits import LIMIT_NAMES, Limit

_MAX_COMMITS = 200
_MAX_CHANGES = 20
"""So many changes of one table show what is usual today."""
_MAX_READS, _MAX_ROWS = 150, 500_000
"""History is read until so many tables or rows were compared, which takes some seconds."""
_FEWEST_CHANGES = 2
_UNUSUAL = 0.1
"""The largest changes, up to this share of all, may have been accidents and are left out."""
_HEADROOM = 2


@frozen
class Suggestion:
    limits: dict[str, Limit]
    changes: int
    """How many changes of the table it rests on."""


def suggest(project: Project, tables: Collection[str]) -> dict[str, Suggestion]:
    """For those of some tables, given by path, that have changed often enough."""
    seen: defaultdict[str, list[dict[str, Measure]]] = defaultdict(list)
    for node in _recent_changes(project) if tables else ():
        if node.path in tables and not node.tags.intersection(DAMAGE):
            seen[node.path].append(measures(node))
        if all(len(seen.get(table, ())) >= _MAX_CHANGES for table in tables):
            break
    found = {path: _suggestion(changes[:_MAX_CHANGES]) for path, changes in seen.items()}
    return {path: s for path, s in found.items() if s.limits and s.changes >= _FEWEST_CHANGES}


def _recent_changes(project: Project) -> Iterator[DiffNode]:
    """The tables that changed, newest first. Notes are used where there are any."""
    if not (head := revisions.find(project.repository, "HEAD")):
        return
    store, reads, rows = NoteStore(project), 0, 0
    for step in commit_steps(project, [f"--max-count={_MAX_COMMITS}", head]):
        if reads > _MAX_READS or rows > _MAX_ROWS or not (step.left and step.left.commit):
            return
        for node in store.sections([step])[0].changeset.root.told():
            table = node.details.get("table", {})
            reads += node.item_type == "tabular"
            rows += table.get("rows_after") or node.details.get("rows", 0)
            if table.get("rows_before"):
                yield node


def _suggestion(changes: Sequence[dict[str, Measure]]) -> Suggestion:
    limits = {name: _limit(name, [change[name] for change in changes]) for name in LIMIT_NAMES}
    return Suggestion({name: limit for name, limit in limits.items() if limit}, len(changes))


def _limit(name: str, history: Sequence[Measure]) -> Limit | None:
    """None if nearly all of the table changes as a rule.

    A table grows by some number of rows, whatever its size, and is otherwise changed in shares.
    """
    usual = len(history) - 1 - int(_UNUSUAL * len(history))
    if name == "rows_added":
        most = sorted(measure.amount for measure in history)[usual]
        return Limit(Decimal(_round_up(_HEADROOM * most))) if most else None
    share = sorted(100 * m.amount / max(1, m.total) for m in history)[usual]
    if not share:  # what was never lost should stay so, but any table may need a correction
        return None if name == "cells_changed" else Limit(Decimal(0))
    percent = _round_up(_HEADROOM * share)
    return Limit(Decimal(percent), percent=True) if percent < 100 else None


def _round_up(number: float) -> int:
    """To 1, 2, 5, 10, 20 and so on."""
    steps: Iterator[int] = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if step >= number)
