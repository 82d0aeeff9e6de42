"""Count and show the values that differ between two documents, each at its path."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from binoc_vcs.rules.table import shown
from binoc_vcs.sdk import MAX_EXAMPLES, VALUES, Block, Example, words
from binoc_vcs.sdk.data import documents, geometry
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.tables.nested.differences import ABSENT, Differ, Difference, ListItem
from binoc_vcs.tables.nested.renames import Rename, with_renames

_NOUNS = {
    "changed": "value",
    "added": "value",
    "removed": "value",
    "renamed": "field",
    "reordered": "list",
}


@dataclass
class Changes:
    """Exact counts by kind, and the first examples."""

    tolerance: Tolerance | None = None
    counts: Counter[str] = field(default_factory=Counter)
    within_tolerance: int = 0
    first: list[tuple[str, Difference | Rename]] = field(default_factory=list)

    def compare(self, root: str, old: Any, new: Any) -> None:
        """`root` is what the two values are called in a path."""
        for difference in with_renames(list(self.differences(old, new))):
            self.counts[difference.action] += 1
            if len(self.first) < MAX_EXAMPLES:
                self.first.append((root, difference))

    def differences(self, old: Any, new: Any) -> Iterator[Difference]:
        for difference in Differ().compare(old, new):
            if self.tolerance and _is_within(self.tolerance, difference):
                self.within_tolerance += 1
            else:
                yield difference

    def summary(self) -> str:
        counted = (kind for kind in _NOUNS if kind in self.counts)
        return "; ".join(f"{words.count(self.counts[k], _NOUNS[k])} {k}" for k in counted)

    def block(self, label: str, *aspects: str) -> Block:
        examples = tuple(_example(root, difference) for root, difference in self.first)
        return Block("values", VALUES, label, self.counts.total(), examples, aspects)


def path(root: str, difference: Difference, *, named: bool = False) -> str:
    """As in `$.ports[2].name`. With `named`, a record has its name in place of its index."""
    parts = [root]
    for n, step in enumerate(difference.steps):
        if isinstance(step, str):
            plain = step.replace("@", "").replace("-", "_").isidentifier()
            parts.append(f".{step}" if plain else f"[{step!r}]")
        elif not step.alone:
            name = named and _record_name(step, difference.steps[n + 1 :])
            parts.append(f"[{name or step.number}]")
    return "".join(parts)


def _record_name(item: ListItem, changed: tuple[str | ListItem, ...]) -> str | None:
    if not isinstance(item.siblings[item.number], dict):
        return None
    from binoc_vcs.tables.nested.naming import record_name  # numpy is slow to import

    return record_name(item, changed)


def _is_within(tolerance: Tolerance, difference: Difference) -> bool:
    from binoc_vcs.tables.tolerance import covers  # numpy is slow to import

    return covers(tolerance, difference)


def _example(root: str, difference: Difference | Rename) -> Example:
    if isinstance(difference, Rename):
        old, new = (str(each.steps[-1]) for each in difference)
        return Example({"at": f"the name of {path(root, difference.gone, named=True)}"}, old, new)
    both = difference.old, difference.new
    before, after = (None if value is ABSENT else shown.value(value) for value in both)
    if all(map(geometry.is_geometry, both)):
        from binoc_vcs.rules.geo import descriptions  # numpy is slow to import

        after = descriptions.outcome(*map(documents.canonical, both)) or after
    if before == after:
        before, after = map(documents.canonical, both)
    exact, named = (path(root, difference, named=named) for named in (False, True))
    locator = {"at": named} | ({"path": exact} if exact != named else {})
    return Example(locator, *words.focus_given(before, after, shown.MAX_CHARS))
