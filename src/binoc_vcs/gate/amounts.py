"""How much of a table changed, for each measure that has a limit."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from binoc_vcs.changeset.model import has_error
from binoc_vcs.changeset.tags import DAMAGE
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.tables import table_at
from binoc_vcs.engine.run import RuleError
from binoc_vcs.gate.evidence import Exhibit
from binoc_vcs.gate.findings import Finding
from binoc_vcs.gate.measures import Measure, measures
from binoc_vcs.sdk import UnavailableError, UnreadableError, words
from binoc_vcs.sdk.data import TABLE
from binoc_vcs.sdk.data.limits import LIMIT_NAMES, Limit
from binoc_vcs.sdk.data.semantics import Dataset, settings_in
from binoc_vcs.sdk.values import NULL_SHOWN


def findings(evidence: Exhibit, dataset: Dataset) -> Iterator[Finding]:
    """A table has the limits of its old name, so a new table has none and a rename sheds none."""
    node, old = evidence.node, evidence.pair.left
    if old is None or node.in_set or node.action == "copy" or evidence.is_descriptor:
        return
    limits = settings_in(dataset, old).limits
    found = measures(node)
    for name in LIMIT_NAMES:
        if (limit := getattr(limits, name)) and (measure := found.get(name)) and measure.amount:
            yield _finding(evidence, name, measure, limit)
    if limits.rows_removed and not found and _stopped_being_a_table(evidence):
        statement = "no longer read as a table, so its rows cannot be counted"
        yield evidence.finding("rows_removed", f"{statement} (limit {limits.rows_removed})")


def _finding(evidence: Exhibit, name: str, measure: Measure, limit: Limit) -> Finding:
    amount, total = measure
    if not limit.allows(amount, total) and evidence.node.details.get("shards_uncounted"):
        total = total * _all_rows(evidence) // max(1, evidence.node.details["table"]["rows_before"])
    noun, _, verb = name.partition("s_")
    if name == "rows_added":
        said = f"{words.count(amount, noun)} added to {total:,}"
    else:
        said = f"{amount:,} of {words.count(total, noun)} {verb}"
    if evidence.node.action == "remove":
        said += " with the table"
    return evidence.finding(
        name,
        f"{said} (limit {limit})",
        examples=_examples(evidence, name, amount),
        limit=limit,
        amount=amount,
        total=total,
    )


def _all_rows(evidence: Exhibit) -> int:
    """A comparison leaves large unchanged shards unread, but a share is of the whole table."""
    trial, old = evidence.trial, evidence.pair.left
    assert trial.objects and old
    with contextlib.suppress(RuleError, UnavailableError, UnreadableError):
        found = table_at(Project(trial.objects), trial.left, old.path)
        if table := found and found.read():
            return sum(map(len, table.read()))
    counted: int = evidence.node.details["table"]["rows_before"]
    return counted


def _examples(evidence: Exhibit, name: str, amount: int) -> tuple[str, ...]:
    """For cells, the patterns stand in for the examples that they replace."""
    if name.startswith("rows"):
        return evidence.examples(name, amount)
    edits = evidence.explanation.edits
    if name == "cells_cleared":
        patterns = [edit.summary for edit in edits if "cleared" in edit.verb]
        cells = evidence.examples("cells_changed", 0, lambda e: e.after in (None, "", NULL_SHOWN))
    else:
        patterns = [edit.summary for edit in edits if edit.verb.startswith("tabular.cells_")]
        cells = evidence.examples("cells_changed")
    return (*map(words.sentence, patterns), *cells)


def _stopped_being_a_table(evidence: Exhibit) -> bool:
    node, (old, new) = evidence.node, (evidence.pair.left, evidence.pair.right)
    told_otherwise = has_error(node.diagnostics) or node.tags.intersection(DAMAGE)
    if not (old and new) or node.item_type == "tabular" or told_otherwise:
        return False
    run = evidence.trial.run
    before = run.artifact(old, TABLE)
    return bool(before and before.data and not run.artifact(new, TABLE))
