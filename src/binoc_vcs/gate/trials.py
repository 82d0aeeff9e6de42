"""The comparisons that the gate runs, under settings that the change itself cannot relax."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import TypeVar

from binoc_vcs.comparison.descriptors import DescriptorContents
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.config.model import Config
from binoc_vcs.engine.run import Run
from binoc_vcs.frozen import frozen
from binoc_vcs.sdk import Descriptor, Explanation, Pair, View
from binoc_vcs.sdk.data.semantics import TableEntry, Tables, TableSettings
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import Snapshot

EVIDENCE = "evidence"
"""In a trial's changeset, the key in `details` of each node's pair and explanation."""
_Settings = TypeVar("_Settings", bound=TableSettings)


class _KeepEvidence:
    """A node has one summary, where the gate needs the sentence that goes with each tag."""

    descriptor = Descriptor(name="binoc.gate.evidence")

    def review(
        self, explained: Sequence[tuple[Pair, Explanation]], view: View
    ) -> Iterator[tuple[Pair, Explanation]]:
        for pair, told in explained:
            yield pair, replace(told, details={**told.details, EVIDENCE: (pair, told)})


@frozen
class Trial(Comparison):
    """A comparison whose result is judged, and is never stored."""

    shows_values: bool = True
    pinned: tuple[DescriptorContents, DescriptorContents] | None = None
    """What data packages say, in place of what those of the two snapshots do."""

    @cached_property
    def described(self) -> tuple[DescriptorContents, DescriptorContents]:
        return self.pinned or super().described

    def of_part(self, left: Snapshot, right: Snapshot, pathspec: Pathspec) -> Trial:
        """Some of the same change, under the same settings."""
        return replace(self, left=left, right=right, pathspec=pathspec, pinned=self.described)

    @cached_property
    def run(self) -> Run:
        run = super().run
        rules = replace(run.rules, compact=(*run.rules.compact, _KeepEvidence()))
        return replace(run, rules=rules, values="always" if self.shows_values else "never")


def governing(change: Comparison) -> Config:
    """The config whose tags, limits, scope and rules judge a change: that of the old side.

    Before a config is first committed there is no gate to relax but the default one.
    """
    if change.left_config:
        return change.left_config
    new, default = change.config, Config()
    fail_on = tuple(dict.fromkeys([*default.check.fail_on, *new.check.fail_on]))
    return replace(default, check=replace(new.check, fail_on=fail_on))


def trials(change: Comparison) -> list[Trial]:
    """The old settings cannot be dropped to let a fault through, and the new ones count at once."""
    gate, new = governing(change), change.config.dataset
    policies = (config.history.values for config in (gate, change.config))
    given = {field.name: getattr(change, field.name) for field in fields(change)}
    base = Trial(**given, shows_values="never" not in policies)

    def under(tables: Tables) -> Trial:
        dataset = replace(gate.dataset, files=new.files, tables=tables)
        return replace(base, config=replace(gate, dataset=dataset), new_side_only=True)

    first, inherited = under(new.tables), _inherited(gate.dataset.tables, new.tables)
    before, after = first.described
    kept = all(after.resources.get(path) == resource for path, resource in before.resources.items())
    if kept and inherited == new.tables:
        return [first]
    former = DescriptorContents(after.dialects | before.resources)
    return [first, replace(under(inherited), pinned=(before, former))]


def _inherited(old: Tables, new: Tables) -> Tables:
    """The old policies and ignored columns, with the new way to read, key and name each table."""

    def merged(ours: _Settings, theirs: TableSettings | None) -> _Settings:
        if theirs is None:
            return ours
        key = theirs.row_identity.columns or ours.row_identity.columns
        identity = replace(ours.row_identity, columns=key)
        return replace(ours, parse=theirs.parse, row_identity=identity, label=theirs.label)

    entries = {name: merged(entry, new.entries.get(name)) for name, entry in old.entries.items()}
    fresh = {
        name: merged(TableEntry(match=entry.match), entry)
        for name, entry in new.entries.items()
        if name not in entries
    }
    return Tables(merged(old.defaults, new.defaults), entries | fresh)
