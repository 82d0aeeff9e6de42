"""Judge a change, and put the result in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.gate import names
from binoc_vcs.gate.findings import Finding
from binoc_vcs.gate.inspection import Inspector
from binoc_vcs.gate.trailers import Trailers
from binoc_vcs.sdk import words

_MAX_WITH_EXAMPLES = 10
"""Later faults get one line each, so that the first ones do not scroll away."""


@dataclass
class Verdict:
    faults: list[Finding] = field(default_factory=list)
    accepted: list[tuple[Finding, str]] = field(default_factory=list)
    """The faults that are meant, each with what says so."""
    unchecked: list[Finding] = field(default_factory=list)
    """The data that could not be checked, where that is no fault."""

    @property
    def acceptable(self) -> list[str]:
        """The names that would accept the faults."""
        return list(dict.fromkeys(names.short(fault.name) for fault in self.faults if fault.name))

    @property
    def can_be_accepted(self) -> bool:
        """A broken key policy cannot: it stops the comparison, so the rest is unknown."""
        return all(fault.name for fault in self.faults)

    @property
    def fetch_failed(self) -> bool:
        return any(fault.unchecked == "fetch failed" for fault in self.faults)

    def fault_lines(self) -> Iterator[str]:
        """Tags that one sentence earned share a line."""
        alike = groupby(self.faults, lambda fault: (fault.path, fault.statement))
        for number, (_, group) in enumerate(alike):
            faults = list(group)
            yield _line(faults)
            if number < _MAX_WITH_EXAMPLES:
                yield from (f"  {example}" for example in faults[0].examples)

    def accepted_lines(self) -> Iterator[str]:
        return (f"Accepted by {by}: {_line([fault])}" for fault, by in self.accepted)


def judge(
    project: Project,
    change: Comparison,
    *,
    accept: frozenset[str] = frozenset(),
    message: str = "",
    strict: bool = False,
    executor: Map = map,
) -> Verdict:
    """`accept` covers the whole change, and `message` the part that is not yet committed."""
    inspector, verdict = Inspector(change, executor), Verdict()
    trailers = Trailers(project, change.left, change.right, message, inspector.part)
    for finding in inspector.whole():
        if finding.unchecked == "not read" and not strict:
            verdict.unchecked.append(finding)
        elif not finding.excessive:
            continue
        elif finding.name in accept:
            verdict.accepted.append((finding, "--accept"))
        elif (cover := trailers.cover(finding)).accepted_by:
            verdict.accepted.append((finding, words.series(cover.accepted_by)))
        else:
            remarks = [f"{cover.remark}."] if cover.remark else []
            verdict.faults.append(replace(finding, examples=(*finding.examples, *remarks)))
    return verdict


def _line(faults: Sequence[Finding]) -> str:
    """A limit's statement names it. A tag is spelled out."""
    first = faults[0]
    tags = ", ".join(fault.name for fault in faults if "." in fault.name)
    statement = f"Not checked. {first.statement}" if first.unchecked else first.statement
    return ": ".join(filter(None, [first.path, tags, statement]))
