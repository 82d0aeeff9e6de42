"""Choose which shards to read, so that the cost follows the change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.pair.reading import or_none
from binoc_vcs.rules.shards import counting
from binoc_vcs.rules.shards.joining import Joined, join
from binoc_vcs.rules.shards.sets import Shard, ShardedTable, loose, stream_if_large
from binoc_vcs.sdk import Context, Node, Pair
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.semantics import settings_in

_TRIFLE = 1 << 20
"""Unchanged shards of this weight in all are read without a noticeable wait."""
_FEW_TIMES = 2
"""So are those that weigh at most this many times as much as the changed ones."""
_GROWTH = 0.05
"""A table that grew or shrank by this share of its bytes is read whole, for its profile."""
_SAMPLE_TRIES = 3


@frozen
class Reading:
    """The shards of both versions that are compared row by row."""

    every: tuple[Sequence[Shard], Sequence[Shard]]
    old: Joined | None
    new: Joined | None
    skipped: Sequence[Shard] = ()
    """The unchanged shards that are left out of both."""
    sample: Shard | None = None
    """One of those, whose columns were read."""
    uncounted: Sequence[Shard] = ()
    """Those whose rows are in no total."""
    too_large: bool = False
    """Whether they were not counted for their size, and not for being absent or unreadable."""

    @property
    def tables(self) -> tuple[Table | None, Table | None]:
        return self.old.table if self.old else None, self.new.table if self.new else None


def is_sharded(pair: Pair) -> bool:
    """Whether either version of a pair is several files."""
    merged = pair.link is not None and bool(pair.link.merged)
    return merged or any(isinstance(node.item, ShardedTable) for node in pair.nodes)


def read(pair: Pair, context: Context) -> Reading:
    old = _shards(pair.left, pair.link.merged if pair.link else ())
    new = _shards(pair.right)
    same = {shard.twin: None for shard in old if shard.twin}
    changed = [s for s in old if not s.twin], [s for s in new if s not in same]
    included: set[Shard] = set()
    if same and _needs_all(changed, list(same), pair, context):
        stream_if_large(new)
        included = {shard for shard in same if _is_readable(shard, context)}
    skipped = [shard for shard in same if shard not in included]
    sample = next((s for s in skipped[:_SAMPLE_TRIES] if _is_readable(s, context)), None)
    # Both versions read an unchanged shard from its new file, which is then parsed once.
    sides = (
        [s.twin or s for s in old if not s.twin or s.twin in included],
        [s for s in new if s not in same or s in included],
    )
    for side in sides:
        stream_if_large(side)
    before, after = (
        _joined(s, sample, context) if every else None
        for s, every in zip(sides, (old, new), strict=True)
    )
    reading = Reading((old, new), before, after, skipped, sample)
    return _keys_unordered(_with_totals(reading, context) if skipped else reading)


def _shards(node: Node | None, others: Sequence[Node] = ()) -> Sequence[Shard]:
    if node and isinstance(node.item, ShardedTable):
        return node.item.shards
    return loose([node, *others]) if node else []


def _joined(shards: Sequence[Shard], sample: Shard | None, context: Context) -> Joined:
    if shards or sample:
        return join(shards, context, sample)
    return Joined(Table(columns=(), read=list, format="empty file"), [], [], [])


def _is_readable(shard: Shard, context: Context) -> bool:
    return or_none(partial(shard.table, context)) is not None


def _needs_all(
    changed: Sequence[Sequence[Shard]], same: Sequence[Shard], pair: Pair, context: Context
) -> bool:
    """Whether to read the unchanged shards too, which finds the repeats between shards."""
    before, after, rest = (sum(shard.weight for shard in some) for some in (*changed, same))
    cheap = rest <= max(_TRIFLE, _FEW_TIMES * (before + after))
    grew = abs(after - before) >= _GROWTH * (rest + max(before, after))
    identity = settings_in(context.dataset(), pair.node).row_identity
    enforced = "error" in (identity.on_duplicate_key, identity.on_null_key)
    return cheap or grew or bool(identity.columns and enforced)


def _with_totals(reading: Reading, context: Context) -> Reading:
    """Count the rows of the shards that are left out, if that costs little beside the rest."""
    assert reading.old and reading.new
    skipped, spent = reading.skipped, sum(shard.weight for shard in reading.new.shards)
    too_large = sum(map(counting.cost, skipped)) > counting.ALLOWANCE + spent
    like = reading.sample.table(context) if reading.sample else None
    counts = [None] * len(skipped) if too_large else counting.counts(skipped, like, context)
    rows = sum(count or 0 for count in counts)
    old, new = (
        replace(side, table=replace(side.table, partial=True, rows_elsewhere=rows))
        for side in (reading.old, reading.new)
    )
    uncounted = [shard for shard, count in zip(skipped, counts, strict=True) if count is None]
    return replace(reading, old=old, new=new, uncounted=uncounted, too_large=too_large)


def _keys_unordered(reading: Reading) -> Reading:
    """A column that became a partition key, or ceased to be one, has not moved."""
    before, after = ({tuple(k for k, _ in s.keys) for s in side} for side in reading.every)
    if before == after or not (reading.old and reading.new):
        return reading
    table = replace(reading.new.table, ordered_columns=False)
    return replace(reading, new=replace(reading.new, table=table))
