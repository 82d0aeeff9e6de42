"""Find the names in a config that refer to no rule, tag or column."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from binoc_vcs.changeset import tags
from binoc_vcs.changeset.model import Changeset, DiffNode, Side
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine import registry
from binoc_vcs.engine.run import RuleError
from binoc_vcs.engine.trees import descend
from binoc_vcs.sdk import Node, words
from binoc_vcs.sdk.data import TABLE
from binoc_vcs.sdk.data.semantics import TableSettings, Tolerance, settings_in

_NAMING: dict[str, Callable[[TableSettings], Collection[str] | None]] = {
    "ignore_columns": lambda settings: settings.ignore_columns,
    "label": lambda settings: settings.label,
    "tolerance.columns": lambda settings: (settings.tolerance or Tolerance()).columns,
}
"""The settings that name columns, and that do nothing if a name is wrong."""
_MISSPELT = 0.8
"""The least likeness of a slip: 'heigth' and 'height' have it, 'created' and 'updated' do not."""


@dataclass
class AbsentColumn:
    """A name in a setting that none of the changed tables it applies to has as a column."""

    setting: str
    name: str
    tables: list[str] = field(default_factory=list)
    columns: set[str] = field(default_factory=set)

    @property
    def nearest(self) -> str | None:
        return _nearest(self.name, self.columns)

    @property
    def message(self) -> str:
        where = words.series(self.tables)
        found = f"{self.setting} names {words.quote(self.name)}, which is not a column of {where}"
        return found + _hint(self.nearest)


def unknown_names(comparison: Comparison, changeset: Changeset) -> Iterator[str]:
    """A message for each key of `rules.options`, and each tag of a group, that can do nothing."""
    config = comparison.config
    rules = [name for pack in registry.installed() for name in registry.by_name(pack)]
    for name in config.rules.options:
        if name not in rules:
            found = f"rules.options names {words.quote(name)}, which is not an installed rule"
            yield found + _hint(_nearest(name, rules))
    # A plugin does not declare its tags, so any in its namespace may be real.
    plugins = {name.partition(".")[0] for name in rules} - {"binoc"}
    for group in config.output.markdown.groups:
        for tag in group.tags:
            if tag in tags.STANDARD or tag.partition(".")[0] in plugins:
                continue
            if not any(tag in node.tags for node in changeset.root.walk()):
                heading = words.quote(group.heading)
                hint = _hint(_nearest(tags.qualified(tag), tags.STANDARD))
                yield f"The group {heading} has the unknown tag {words.quote(tag)}{hint}"


def absent_columns(comparison: Comparison, changeset: Changeset) -> list[AbsentColumn]:
    return [column for setting in _NAMING for column in _absent(setting, comparison, changeset)]


def _absent(setting: str, comparison: Comparison, changeset: Changeset) -> list[AbsentColumn]:
    tables = comparison.config.dataset.tables
    if not any(map(_NAMING[setting], (tables.defaults, *tables.entries.values()))):
        return []
    absent: dict[str, AbsentColumn] = {}
    present: set[str] = set()
    for changed in (node for node in changeset.root.walk() if "table" in node.details):
        try:
            new = _reopened(comparison, changed, "to")
            names = set(named_columns(setting, comparison, new) if new else ()) - present
            columns = _columns(comparison, new) if names else set()
            if names - columns:
                columns |= _columns(comparison, _reopened(comparison, changed, "from"))
        except RuleError:
            return []
        # A dotted name may reach into a column of nested values.
        present |= {name for name in names if {name, name.partition(".")[0]} & columns}
        for name in sorted(names - present) if columns else ():
            record = absent.setdefault(name, AbsentColumn(setting, name))
            record.tables.append(changed.path)
            record.columns |= columns
    return [column for name, column in absent.items() if name not in present]


def named_columns(setting: str, comparison: Comparison, node: Node) -> Collection[str]:
    return _NAMING[setting](settings_in(comparison.config.dataset, node)) or ()


def _reopened(comparison: Comparison, changed: DiffNode, side: Side) -> Node | None:
    path = next((source.path for source in changed.sources if source.side == side), changed.path)
    return descend(comparison.run, comparison.sides[side == "to"].root, side, path)


def _columns(comparison: Comparison, node: Node | None) -> set[str]:
    if node is None:
        return set()
    artifact = comparison.run.artifact(node, TABLE)
    node.item.release()
    return set(artifact.value.columns) if artifact else set()


def _nearest(name: str, choices: Iterable[str]) -> str | None:
    by_lower_case = {choice.lower(): choice for choice in sorted(choices)}
    near = get_close_matches(name.lower(), by_lower_case, 1, _MISSPELT)
    return by_lower_case[near[0]] if near else None


def _hint(nearest: str | None) -> str:
    return f"; the nearest is {words.quote(nearest)}" if nearest else ""
