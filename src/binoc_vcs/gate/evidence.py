"""All that a trial knows of one changed item."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import DiffNode, Example
from binoc_vcs.config import packages
from binoc_vcs.frozen import frozen
from binoc_vcs.gate.findings import Finding
from binoc_vcs.gate.trials import Trial
from binoc_vcs.sdk import ROWS, Explanation, Pair, words
from binoc_vcs.sdk.values import NULL_SHOWN

_MAX_EXAMPLES = 5
_MAX_CHARS = 60


@frozen
class Exhibit:
    trial: Trial
    node: DiffNode
    pair: Pair
    explanation: Explanation

    @property
    def is_descriptor(self) -> bool:
        return self.pair.node.item.name == packages.FILE

    @property
    def is_data(self) -> bool:
        """Whether either version is a data file, and not code or settings."""
        nodes = self.pair.nodes
        if self.is_descriptor:
            return False
        if self.trial.config.dataset.include is not None or any(n.like for n in nodes):
            return True
        return any(n.item.kind != "file" or self.trial.run.holds_data(n) for n in nodes)

    def finding(self, name: str, statement: str, **facts: Any) -> Finding:
        versions = (node for pair in self.pair.files or [self.pair] for node in pair.nodes)
        places = tuple(dict.fromkeys(paths.outermost(node.path) for node in versions))
        return Finding(path=self.node.path, name=name, statement=statement, places=places, **facts)

    def examples(
        self, block: str, total: int | None = None, keep: Callable[[Example], bool] = bool
    ) -> tuple[str, ...]:
        """A line for each of the first examples in a block, and one for how many are left."""
        for found in self.explanation.blocks:
            if found.id == block:
                describe = _row if found.kind == ROWS else _change
                lines = map(describe, filter(keep, found.examples))
                return abridged(lines, found.total_count if total is None else total)
        return ()


def abridged(lines: Iterable[str], total: int) -> tuple[str, ...]:
    shown = list(lines)[: _MAX_EXAMPLES + (total == _MAX_EXAMPLES + 1)]
    rest = total - len(shown)
    return (*shown, f"and {rest:,} more") if shown and rest > 0 else tuple(shown)


def _row(example: Example) -> str:
    return example.after or example.before or ""


def _change(example: Example) -> str:
    where = example.locator.get("at") or example.fields.get("row")
    column = None if "at" in example.locator else example.locator.get("column")
    versions = words.focus_given(example.before, example.after, _MAX_CHARS)
    before, after = (v if v == NULL_SHOWN else words.quote(v) if v else "blank" for v in versions)
    change = after if example.before is None else f"{before} → {after}"
    subject = " ".join(filter(None, [column, change]))
    return f"{where}: {subject}" if where else subject
