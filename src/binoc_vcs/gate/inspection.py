"""Find what the gate minds in one change."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from binoc_vcs.changeset import tags
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.gate import alarms, unread
from binoc_vcs.gate.evidence import Evidence
from binoc_vcs.gate.findings import Finding
from binoc_vcs.gate.trials import EVIDENCE, Trial, governing, trials
from binoc_vcs.sdk.data.identity import IdentityError


@dataclass(frozen=True)
class Inspector:
    change: Comparison
    """Its two configs govern every inspection, even of a part of it."""
    executor: Map = map

    def findings(self, part: Comparison | None = None) -> list[Finding]:
        """One for each item and name. Where two trials differ, the graver counts."""
        found: dict[tuple[str, str, str | None], Finding] = {}
        for trial in trials(part or self.change):
            for finding in self._of_trial(trial):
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
        failing = frozenset(map(tags.qualified, governing(self.change).check.fail_on))
        for node in changeset.root.walk():
            if EVIDENCE not in node.details:  # a folder that only leads to other nodes
                continue
            evidence = Evidence(trial, node, *node.details[EVIDENCE])
            alarming = list(alarms.findings(evidence, failing))
            yield from alarming
            if not any(finding.name in alarms.OF_FILES for finding in alarming):
                yield from unread.findings(evidence)
        on_nodes = {d for node in changeset.root.walk() for d in node.diagnostics}
        yield from unread.of_run([d for d in changeset.diagnostics if d not in on_nodes])
