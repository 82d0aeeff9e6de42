"""`git binoc check`: a gate that the change itself cannot relax."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace

from binoc_vcs.config.model import Check, Config
from binoc_vcs.engine.compare import Map
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data.identity import IdentityError
from binoc_vcs.workflows import diff
from binoc_vcs.workflows.project import Project

_log = logging.getLogger(__name__)


def check(
    project: Project, names: Sequence[str], *, staged: bool = False, spread: Map = map
) -> list[str]:
    """Each fault, with its place."""
    comparison = diff.of_revisions(project, names, staged=staged)
    new = comparison.config
    # Before a config is first committed there is no gate to relax but the default one.
    gate = comparison.left_config or replace(Config(), check=_stricter(new))
    dataset = replace(new.dataset, include=gate.dataset.include, exclude=gate.dataset.exclude)
    config = replace(new, dataset=dataset, rules=gate.rules, history=gate.history)
    try:
        changeset = replace(comparison, config=config, new_side_only=True).changeset(
            spread, identify=False
        )
    except IdentityError as error:
        return [str(error)]
    for diagnostic in changeset.diagnostics:
        if diagnostic.severity == "error":
            _log.warning("%s was not checked. %s.", diagnostic.location, diagnostic.message)
    failing = {tag if "." in tag else f"binoc.{tag}" for tag in gate.check.fail_on}
    return [
        words.visible(f"{node.path}: {', '.join(sorted(node.tags & failing))}: {node.summary}")
        for node in changeset.root.walk()
        if node.tags & failing
    ]


def _stricter(config: Config) -> Check:
    return Check(tuple(dict.fromkeys([*Check().fail_on, *config.check.fail_on])))
