"""The story of a table that was split, or of several that were merged, with edits besides."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from binoc_vcs.rules.shards.files import Numbers
from binoc_vcs.rules.shards.flows import Flows
from binoc_vcs.sdk import Edit, Explanation, Pair, words
from binoc_vcs.tables.align.alignment import Basis


def explain(pair: Pair, told: Explanation, flows: Flows) -> Explanation:
    """`told` is the story of all the old rows against all the new ones."""
    old, new = ([shard.file.path for shard in joined.shards] for joined in flows.joined)
    edits = [edit for edit in told.edits if edit.verb != "tabular.reorder_rows"]
    alignment = flows.alignment
    counts = {
        "rows": alignment.new_count,
        "unchanged": int(np.count_nonzero(alignment.basis == Basis.IDENTICAL)),
        "residual": len(alignment.edited) + sum(map(len, alignment.unpaired)),
    }
    if len(old) > 1:
        merged = Edit("tabular.merged_from", f"merged from {words.series(old)}", {"from": old})
        merged = replace(merged, params={**merged.params, **counts})
        return replace(told, edits=(merged, *edits))
    split = Edit("tabular.split_into", f"split into {words.series(new)}", {"to": new, **counts})
    numbers = Numbers(flows)
    parts = (_part(old[0], numbers.of(part.right), flows) for part in pair.files)
    return replace(told, edits=(split, *edits), files=tuple(parts))


def _part(whole: str, number: int | None, flows: Flows) -> Explanation | None:
    if number is None:
        return None
    rows = flows.rows(1, number)
    said = f"split from {whole} ({words.count(rows, 'row')})"
    return Explanation(
        "tabular", (Edit("tabular.split_from", said, {"from": whole, "rows": rows}),)
    )
