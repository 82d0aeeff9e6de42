"""`git binoc-diff`: the changeset, with the warnings that only a user at the prompt needs."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import replace

from binoc_vcs.changeset.model import Changeset
from binoc_vcs.changeset.paths import parent
from binoc_vcs.comparison import unmatched
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.sdk import Diagnostic
from binoc_vcs.sdk.words import series
from binoc_vcs.sources.dvc.resolve import resolve_all

_log = logging.getLogger(__name__)


def explain(comparison: Comparison, executor: Map = map, *, identify: bool = True) -> Changeset:
    """The changeset, with warnings: of what matched nothing, and of what may not be deleted."""
    changeset = comparison.changeset(executor, identify=identify)
    warnings = [
        *unmatched.warnings(comparison, changeset),
        *_taken_as_deleted(comparison, changeset),
    ]
    for warning in warnings:
        _log.warning("%s.", warning.message)
    return replace(changeset, diagnostics=(*changeset.diagnostics, *warnings))


def _taken_as_deleted(comparison: Comparison, changeset: Changeset) -> Iterator[Diagnostic]:
    """DVC data that was fetched and never checked out looks just like data that was deleted."""
    if not (comparison.right.live and comparison.objects):
        return
    gone = [node.path for node in changeset.root.walk() if node.action == "remove" and node.summary]
    if not gone:
        return
    recorded = resolve_all(comparison.objects.repository, comparison.right)
    absent = dict.fromkeys(filter(recorded.may_have, gone))
    if tops := [path for path in absent if parent(path) not in absent]:
        message = (
            f"DVC data that is not in the workspace was taken as deleted: {series(tops)}. "
            "If it was never checked out, run `dvc checkout`"
        )
        yield Diagnostic("warning", "binoc.deletion_assumed", message)
