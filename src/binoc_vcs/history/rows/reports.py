"""What a report would say of two versions, asked of the rules without reading either again."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from binoc_vcs.changeset.model import Side
from binoc_vcs.comparison.tables import LocatedTable
from binoc_vcs.engine.explain import explain
from binoc_vcs.engine.pairing import Correspondence
from binoc_vcs.engine.run import RuleError, Run, contained
from binoc_vcs.history.rows.sightings import Sighting
from binoc_vcs.history.rows.versions import TableVersion
from binoc_vcs.sdk import Artifact, Node, Pair, words
from binoc_vcs.sdk.data import TABLE, Table
from binoc_vcs.sdk.data.semantics import Dataset, TableSettings, settings_in

_DAMAGE_RULES = "binoc.write.failed_download", "binoc.write.damage"
_POLICIES = "on_null_key", "on_duplicate_key"
_DAMAGE = words.tags("unreadable", "conflict-markers", "truncated")


@dataclass
class _Held(Run):
    """A run in which some tables were read already."""

    tables: Mapping[Node, Table] = field(default_factory=dict)

    def artifact(self, node: Node, format: str) -> Artifact | None:
        if format == TABLE and node in self.tables:
            return Artifact(TABLE, "binoc.history", self.tables[node])
        return super().artifact(node, format)


def summary(old: TableVersion | None, new: TableVersion) -> str:
    """The headline of the change from one version to the next. It is empty if there is none."""
    pair, run = _pair(old.sighting if old else None, new)
    if old and pair.left:
        run.tables = {**run.tables, pair.left: old.table}
    told = explain(run, Correspondence(pair, "modify" if old else "add", None)).explanation
    return "; ".join(edit.summary for edit in told.edits if edit.headline)


def damage(parent: Sighting | None, version: TableVersion) -> str | None:
    """What befell a file that still parses: it was cut off, or holds merge markers or an error."""
    if not _looks_damaged(parent, version):
        return None
    pair, run = _pair(parent, version)
    for writer in run.rules.write:
        if (name := writer.descriptor.name) in _DAMAGE_RULES:
            with suppress(RuleError), contained(name, "write"):
                told = writer.write(pair, run)
                for edit in told.edits if told else ():
                    if edit.tags & _DAMAGE:
                        return edit.summary
    return None


def _looks_damaged(parent: Sighting | None, version: TableVersion) -> bool:
    """A shortcut past the rules for damage, which would read both files again."""
    before = parent and parent.located and parent.located.node.item.size()
    after = version.node.item.size()
    shrank = bool(before and (after is None or after < before))
    if version.records is None:
        return shrank or bool(version.rows.ragged)
    irregular = {*map(len, version.records)} != {len(version.table.columns)}
    unended = version.table.form.get("final-newline") == "absent"
    return (
        irregular or len(version.table.columns) < 2 or (shrank and (unended or version.count < 2))
    )


def _pair(old: Sighting | None, new: TableVersion) -> tuple[Pair, _Held]:
    assert new.sighting.located
    run = new.sighting.located.context
    assert isinstance(run, Run)
    before = old and old.located
    datasets: dict[Side, Dataset] = {
        "from": _dataset(before or new.sighting.located, new.settings),
        "to": _dataset(new.sighting.located, new.settings),
    }
    left = replace(before.node, side="from") if before else None
    held = _Held(run.rules, datasets, run.rule_options, tables={new.node: new.table})
    return Pair(new.node.path, left, new.node), held


def _dataset(located: LocatedTable, today: TableSettings) -> Dataset:
    """A version's own config, with today's settings. A faulty key in history stops nothing."""
    own: Dataset = located.context.dataset()
    identity = today.row_identity
    errors = (name for name in _POLICIES if getattr(identity, name) == "error")
    lenient = replace(identity, **dict.fromkeys(errors))
    settings = replace(today, parse=settings_in(own, located.node).parse, row_identity=lenient)
    return replace(own, tables=replace(own.tables, defaults=settings, entries={}))
