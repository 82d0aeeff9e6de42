"""`git binoc check`: a gate that the change itself cannot relax."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path

from binoc_vcs.comparison import arguments
from binoc_vcs.comparison.project import Project
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.gate import names
from binoc_vcs.gate.verdict import Verdict, judge
from binoc_vcs.git.repository import decode

_log = logging.getLogger(__name__)


def check(
    project: Project,
    revisions: Sequence[str],
    *,
    staged: bool = False,
    strict: bool = False,
    accept: Sequence[str] = (),
    message: Path | None = None,
    executor: Map = map,
) -> Verdict:
    """`message` is the file that holds the message of the commit that is being made."""
    accepted, text = names.given(accept), _read(message) if message else ""
    change = arguments.of_revisions(project, revisions, staged=staged)
    if message and change.right.tree:
        raise BinocError("--message is for a change that is not yet committed. Add --staged.")
    verdict = judge(
        project, change, accept=accepted, message=text, strict=strict, executor=executor
    )
    for finding in verdict.unchecked:
        _log.warning("%s was not checked. %s.", finding.path, finding.statement)
    return verdict


def _read(message: Path) -> str:
    try:
        return decode(message.read_bytes())
    except OSError as error:
        raise BinocError(f"Cannot read the message in {message}: {error.strerror}.") from error
