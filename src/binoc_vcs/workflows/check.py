"""`git binoc check`: a gate that the change itself cannot relax."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from binoc_vcs.changeset import tags
from binoc_vcs.comparison import arguments
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.config.model import Check, Config
from binoc_vcs.engine.compare import Map
from binoc_vcs.sdk.data.identity import IdentityError
from binoc_vcs.sdk.data.semantics import Tables, TableSettings

_Settings = TypeVar("_Settings", bound=TableSettings)
_log = logging.getLogger(__name__)


def check(
    project: Project, names: Sequence[str], *, staged: bool = False, executor: Map = map
) -> list[str]:
    """A line for each fault in the change, which names the file. Empty if it passes."""
    comparison = arguments.of_revisions(project, names, staged=staged)
    new = comparison.config
    # Before a config is first committed there is no gate to relax but the default one.
    gate = comparison.left_config or replace(Config(), check=_stricter(new))
    # The old settings cannot be dropped to let a fault through, and the new ones count at once.
    ours, inherited = new.dataset.tables, _inherited(gate.dataset.tables, new.dataset.tables)
    faults: list[str] = []
    for settings in [ours] if ours == inherited else [ours, inherited]:
        dataset = replace(gate.dataset, files=new.dataset.files, tables=settings)
        trial = replace(comparison, config=replace(gate, dataset=dataset), new_side_only=True)
        faults += _faults(trial, executor)
    return list(dict.fromkeys(faults))


def _inherited(old: Tables, new: Tables) -> Tables:
    """The old policies and ignored columns, with the new way to read and key each table."""

    def merged(ours: _Settings, theirs: TableSettings | None) -> _Settings:
        if theirs is None:
            return ours
        key = theirs.row_identity.columns or ours.row_identity.columns
        identity = replace(ours.row_identity, columns=key)
        return replace(ours, parse=theirs.parse, row_identity=identity)

    entries = {name: merged(entry, new.entries.get(name)) for name, entry in old.entries.items()}
    fresh = {
        name: replace(e, ignore_columns=None)
        for name, e in new.entries.items()
        if name not in entries
    }
    return Tables(merged(old.defaults, new.defaults), entries | fresh)


def _faults(comparison: Comparison, executor: Map) -> list[str]:
    try:
        changeset = comparison.changeset(executor, identify=False)
    except IdentityError as error:
        return [str(error)]
    for diagnostic in changeset.diagnostics:
        if diagnostic.severity == "error":
            _log.warning("%s was not checked. %s.", diagnostic.location, diagnostic.message)
    failing = set(map(tags.qualified, comparison.config.check.fail_on))
    return [
        f"{node.path}: {', '.join(sorted(node.tags & failing))}: {node.summary}"
        for node in changeset.root.walk()
        if node.tags & failing
    ]


def _stricter(config: Config) -> Check:
    return Check(tuple(dict.fromkeys([*Check().fail_on, *config.check.fail_on])))
