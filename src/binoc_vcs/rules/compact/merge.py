"""Merge a table's edits that differ only in the columns or rows they concern."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.table import phrases
from binoc_vcs.sdk import Descriptor, Edit

_SUMMED = ("cells", "count")
_JOINED = ("at", "columns", "renames", "types")
_INCIDENTAL = ("example", "such_as", "place")


@frozen
class Merge:
    descriptor: Descriptor
    verbs: tuple[str, ...]
    into: str | None = None
    """The verb of the merged edit, if it is another."""

    def compact(self, edits: Sequence[Edit]) -> list[Edit]:
        groups: dict[object, list[Edit]] = {}
        for number, edit in enumerate(edits):
            group = _sameness(edit) if edit.verb in self.verbs else number
            groups.setdefault(group, []).append(edit)
        return [self._merged(group) if len(group) > 1 else group[0] for group in groups.values()]

    def _merged(self, group: list[Edit]) -> Edit:
        first = group[0]
        params = {k: v for k, v in first.params.items() if k != "place"}
        for name in params.keys() & _SUMMED:
            params[name] = sum(edit.params[name] for edit in group)
        for name in params.keys() & _JOINED:
            params[name] = [entry for edit in group for entry in edit.params.get(name, ())]
        if "columns" in params:
            params["columns"] = list(dict.fromkeys(params["columns"]))
        return replace(phrases.edit(self.into or first.verb, **params), tags=first.tags)


def _sameness(edit: Edit) -> tuple[str, str]:
    own = (*_SUMMED, *_JOINED, *_INCIDENTAL)
    return edit.verb, json.dumps({k: v for k, v in edit.params.items() if k not in own})


COLUMN_REORDER = Merge(
    Descriptor(name="binoc.compact.column_reorder"),
    ("tabular.move_column",),
    "tabular.reorder_columns",
)
COLUMN_CHANGES = Merge(
    Descriptor(name="binoc.compact.column_changes"),
    (
        "tabular.add_columns",
        "tabular.remove_columns",
        "tabular.rename_columns",
        "tabular.retype_columns",
    ),
)
ROW_RUNS = Merge(Descriptor(name="binoc.compact.row_runs"), ("tabular.add_rows",))
"""The standard writer gives all added rows as one edit. Stored changesets and configs name this."""
CELL_PATTERNS = Merge(Descriptor(name="binoc.compact.cell_patterns"), phrases.PATTERN_VERBS)
