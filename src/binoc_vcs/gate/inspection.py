"""Find what the gate minds in a change."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Sequence

from binoc_vcs.changeset import tags
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.gate import alarms, amounts, unread
from binoc_vcs.gate.evidence import Exhibit
from binoc_vcs.gate.findings import Finding
from binoc_vcs.gate.trials import EVIDENCE, Trial, governing, trials
from binoc_vcs.sdk.data.identity import IdentityError
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import Snapshot

_log = logging.getLogger(__name__)


class Inspector:
    """The settings at the two ends of the change govern every part of it."""

    def __init__(self, change: Comparison, executor: Map = map) -> None:
        self.executor = executor
        self.trials = trials(change)
        self.failing = frozenset(map(tags.qualified, governing(change).check.fail_on))
        self.limiting = (change.left_config or change.config).dataset
        self._parts: dict[object, Sequence[Finding]] = {}

    def whole(self) -> Sequence[Finding]:
        for warning in self.trials[0].described[1].warnings:
            _log.warning("%s.", warning.message)
        return self._findings(self.trials)

    def part(self, left: Snapshot, right: Snapshot, places: Sequence[str]) -> Sequence[Finding]:
        """What happened to some files and folders between two points of the change."""
        key = left.tree, right.tree, *places
        if key not in self._parts:
            # A name with a backslash may be escaped, and is then not the file's own.
            literal = not any("\\" in place for place in places)
            pathspec = Pathspec.parse(f":(top,literal){place}" for place in places if literal)
            self._parts[key] = self._findings(t.of_part(left, right, pathspec) for t in self.trials)
        return self._parts[key]

    def _findings(self, some: Iterable[Trial]) -> list[Finding]:
        """One for each item and name. Where two trials differ, the larger amount counts."""
        found: dict[tuple[str, str, str | None], Finding] = {}
        for finding in (finding for trial in some for finding in self._of_trial(trial)):
            key = finding.path, finding.name or finding.statement, finding.unchecked
            if key not in found or finding.amount > found[key].amount:
                found[key] = finding
        return list(found.values())

    def _of_trial(self, trial: Trial) -> Iterator[Finding]:
        try:
            changeset = trial.changeset(self.executor, identify=False)
        except IdentityError as error:
            yield Finding(path="", name="", statement=str(error))
            return
        for node in changeset.root.walk():
            if EVIDENCE not in node.details:  # a folder that only leads to other nodes
                continue
            evidence = Exhibit(trial, node, *node.details[EVIDENCE])
            alarming = list(alarms.findings(evidence, self.failing))
            yield from alarming
            if not any(finding.name == tags.UNREADABLE for finding in alarming):
                yield from unread.findings(evidence)
            yield from amounts.findings(evidence, self.limiting)
        on_nodes = {d for node in changeset.root.walk() for d in node.diagnostics}
        yield from unread.of_run([d for d in changeset.diagnostics if d not in on_nodes])
