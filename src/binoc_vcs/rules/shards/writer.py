"""Explain a table that is kept in several files. The libraries load only when there is one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from binoc_vcs.rules.shards import reading
from binoc_vcs.rules.table.writer import ASPECTS, CONTENT
from binoc_vcs.sdk import Context, Descriptor, Explanation, Extracted, Pair

if TYPE_CHECKING:
    from binoc_vcs.sdk.previews import Allowance, Tables


class ShardsWriter:
    descriptor = Descriptor(name="binoc.write.shards", aspects=(*ASPECTS, *CONTENT))

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        if not reading.is_sharded(pair):
            return None
        from binoc_vcs.rules.shards import story

        return story.explain(pair, reading.read(pair, context), context)

    def extract(self, pair: Pair, aspect: str, context: Context) -> Extracted | None:
        if not reading.is_sharded(pair.set or pair):
            return None
        from binoc_vcs.rules.shards import extracts

        return extracts.extract(pair, aspect, context)

    def preview(self, pair: Pair, allowance: Allowance, context: Context) -> Tables | None:
        if not reading.is_sharded(pair):
            return None
        from binoc_vcs.rules.table.preview import preview

        return {"": preview(pair, *reading.read(pair, context).tables, allowance, context)}
