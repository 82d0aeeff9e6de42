"""The changed data of a sharded table or of one shard, from the alignment that gave the counts."""

from __future__ import annotations

from dataclasses import replace

from binoc_vcs.rules.shards import reading
from binoc_vcs.rules.shards.files import Numbers
from binoc_vcs.rules.shards.flows import Flows
from binoc_vcs.rules.table import aligning, extracts
from binoc_vcs.rules.table.writer import CONTENT
from binoc_vcs.sdk import Context, Extracted, Pair
from binoc_vcs.sdk.data import TABLE


def extract(pair: Pair, aspect: str, context: Context) -> Extracted | None:
    """Declines what needs no alignment, such as a shard's bytes or the rows of a new shard."""
    if aspect in CONTENT:
        node = {"content_left": pair.left, "content_right": pair.right}.get(aspect, pair.node)
        whole = node and node.like and context.artifact(node, TABLE)
        return extracts.extract(pair, None, whole.value, "content", context) if whole else None
    if pair.set:
        return _of_shard(pair, pair.set, aspect, context) if pair.link else None
    tables = reading.read(pair, context).tables
    return extracts.extract(replace(pair, link=None), *tables, aspect, context)


def _of_shard(pair: Pair, whole: Pair, aspect: str, context: Context) -> Extracted | None:
    read = reading.read(whole, context)
    if not (read.old and read.new) or pair.members is not None:
        return None
    flows = Flows([read.old, read.new], *aligning.aligned(whole, *read.tables, context))
    if (route := Numbers(flows).route(pair)) is None:
        return None
    old, new = read.old.tables[route[0]], read.new.tables[route[1]]
    if not (old.columns and new.columns):
        return None
    aligning.settle(pair, old, new, flows.within(route))
    return extracts.extract(pair, old, new, aspect, context)
