"""The rows of a whole split, as hashes. A split is read only when a changed table needs it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from binoc_vcs.rules.across.rows import every_hash
from binoc_vcs.rules.across.splits import Split, Splits
from binoc_vcs.rules.pair.reading import or_none
from binoc_vcs.rules.shards import finding, headers, sets
from binoc_vcs.rules.shards.joining import join
from binoc_vcs.rules.shards.sets import Shard
from binoc_vcs.sdk import Node, words
from binoc_vcs.sdk.data import Table, shard_names
from binoc_vcs.sdk.rules import Browser
from binoc_vcs.tables.read.cells import Hashes

Columns = tuple[str, ...]
_FOR_NEW_ROWS = 1 << 30
"""A split of this weight takes some ten seconds. A larger one is read only if it is declared."""
_FOR_EDITS = 16 << 20
"""Rows that were only edited are looked for in a split of up to this weight, or a declared one."""
_MAX_FILES = 2000


class UncheckableError(Exception):
    """A split cannot be searched. The message says why."""


class SplitRows:
    def __init__(self, splits: Splits, browser: Browser) -> None:
        self.splits = splits
        self.browser = browser
        self._shards: dict[Split, list[Shard]] = {}
        self._columns: dict[Split, dict[Shard, frozenset[str]]] = {}
        self._hashes: dict[tuple[Split, Columns, bool], Hashes] = {}
        self._unread: set[Split] = set()

    def shared_columns(self, split: Split, names: Sequence[str], *, thorough: bool) -> Columns:
        """Which of a table's columns the split's tables of the same kind have. It may have none."""
        shards = self._listed(split)
        weight, most = sum(s.weight for s in shards), _FOR_NEW_ROWS if thorough else _FOR_EDITS
        if not split.declared and (weight > most or len(shards) > _MAX_FILES):
            size = words.size(sum(shard.file.item.size() or 0 for shard in shards))
            raise UncheckableError(f"it is large ({size}) and dataset.splits does not name it")
        alike = Counter(
            columns.intersection(names)
            for columns in self._opened(split).values()
            if headers.overlap(list(columns), names)
        )
        if not alike:
            self.require_whole(split)
        return tuple(sorted(alike.most_common(1)[0][0])) if alike else ()

    def is_large(self, split: Split) -> bool:
        return sets.is_large(self._listed(split))

    def require_whole(self, split: Split) -> None:
        """Raise if some of a split could not be read, so that finding nothing proves nothing."""
        if split in self._unread or not self.splits.contents(split).complete:
            raise UncheckableError("its data is not at hand or could not be read")

    def hashes(self, split: Split, choices: Sequence[Columns], *, bulk: bool) -> list[Hashes]:
        """For each list of columns, the sorted hashes of the rows of the tables that have them."""
        if wanted := [columns for columns in choices if (split, columns, bulk) not in self._hashes]:
            parts: list[list[Hashes]] = [[np.empty(0, np.uint64)] * len(wanted)]
            for shard, own in self._opened(split).items():
                if all(map(own.issuperset, wanted)):
                    found = or_none(partial(self._hash, shard, wanted, bulk))
                    self._unread |= set() if found else {split}
                    parts += [found] if found else []
            for columns, hashes in zip(wanted, zip(*parts, strict=True), strict=True):
                self._hashes[split, columns, bulk] = np.sort(np.concatenate(hashes))
        return [self._hashes[split, columns, bulk] for columns in choices]

    def _hash(self, shard: Shard, choices: Sequence[Columns], bulk: bool) -> list[Hashes]:
        try:
            return every_hash(self._table(shard), choices, bulk=bulk)
        finally:
            shard.release()

    def _listed(self, split: Split) -> list[Shard]:
        if split not in self._shards:
            files = list(filter(finding.is_named_as_table, self.splits.contents(split).files))
            self._shards[split] = self._ready(files, fetch=False)
        return self._shards[split]

    def _opened(self, split: Split) -> dict[Shard, frozenset[str]]:
        """The columns of each file that is a table."""
        if split not in self._columns:
            found = self._columns[split] = {}
            for shard in self._ready([s.file for s in self._listed(split)], fetch=True):
                is_table = or_none(partial(shard.is_table, self.browser))
                if is_table:
                    found[shard] = frozenset(self._table(shard).columns)
                elif is_table is None:
                    self._unread.add(split)
        return self._columns[split]

    def _ready(self, files: Sequence[Node], *, fetch: bool) -> list[Shard]:
        ready = self.browser.with_data(files, fetch=fetch)
        shards = [Shard(file, file.path, shard_names.partitioned(file.path)[1]) for file in ready]
        sets.stream_if_large(shards)
        return shards

    def _table(self, shard: Shard) -> Table:
        return join([shard], self.browser).table
