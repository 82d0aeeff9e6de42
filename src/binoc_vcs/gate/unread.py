"""The data that the gate could not check, though it is not known to be damaged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from binoc_vcs.changeset import tags
from binoc_vcs.changeset.model import Diagnostic
from binoc_vcs.gate.evidence import Exhibit
from binoc_vcs.gate.findings import Finding
from binoc_vcs.sources.git import Converted
from binoc_vcs.sources.stored import Unknown

_UNAVAILABLE = "binoc.content_unavailable"


def findings(evidence: Exhibit) -> Iterator[Finding]:
    node, objects = evidence.node, evidence.trial.objects
    errors = [d for d in node.diagnostics if d.severity == "error"]
    # The repair of a damaged file must pass, though nothing can be compared with it.
    repair = node.details.get("unread") == {"from": "damaged"}
    if not errors or repair or not evidence.is_data:
        return
    statement = "; ".join(dict.fromkeys(error.message for error in errors))
    if not any(error.code == _UNAVAILABLE for error in errors):
        yield evidence.finding(tags.UNREADABLE, statement, unchecked="not read")
    elif objects and objects.fetch and _can_be_fetched(evidence):
        yield evidence.finding(tags.UNAVAILABLE, statement, unchecked="fetch failed")
    else:
        yield evidence.finding(tags.UNAVAILABLE, statement, unchecked="not read")


def of_run(diagnostics: Sequence[Diagnostic]) -> Iterator[Finding]:
    """The errors that concern no one item, as when a rule that sees several failed."""
    for error in diagnostics:
        if error.severity == "error":
            name = tags.UNAVAILABLE if error.code == _UNAVAILABLE else tags.UNREADABLE
            path = error.location or "."
            yield Finding(path=path, name=name, statement=error.message, unchecked="not read")


def _can_be_fetched(evidence: Exhibit) -> bool:
    """No download mends a filter that is not set up, or a pointer that cannot be read."""
    return not any(isinstance(node.item, Converted | Unknown) for node in evidence.pair.nodes)
