"""The rules of this package. Each loads its libraries only if it has something to look at."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from binoc_vcs.rules.across import file_leaks
from binoc_vcs.rules.across.splits import Splits
from binoc_vcs.rules.table.findings import ChangedRows
from binoc_vcs.sdk import Descriptor, Explanation, Pair, View

Explained = tuple[Pair, Explanation]


class MovedRows:
    descriptor = Descriptor(name="binoc.compact.moved_rows")

    def review(self, explained: Sequence[Explained], view: View) -> Iterator[Explained]:
        families: dict[frozenset[str], tuple[list[Explained], list[Explained]]] = {}
        for pair, told in _tables(explained):
            for side in (0, 1):
                if told.findings.counts[side]:
                    columns = frozenset(told.findings.columns[side])
                    families.setdefault(columns, ([], []))[side].append((pair, told))
        hopeful = {
            columns: (lost, gained)
            for columns, (lost, gained) in families.items()
            if lost and gained and len({pair.node for pair, _ in (*lost, *gained)}) > 1
            # The pair rules have compared the tables that went with those that came.
            if any(pair.link for pair, _ in (*lost, *gained))
        }
        if hopeful:
            from binoc_vcs.rules.across import moves

            yield from moves.restate(hopeful, view)


class SplitOverlap:
    descriptor = Descriptor(name="binoc.compact.split_overlap")

    def review(self, explained: Sequence[Explained], view: View) -> Iterator[Explained]:
        splits = Splits(view)
        grown = [
            (pair, told)
            for pair, told in _tables(explained)
            if told.findings.counts[1] or len(told.findings.edited[0])
            if pair.right and splits.of(pair.right)
        ]
        if grown:
            from binoc_vcs.rules.across import row_leaks

            yield from row_leaks.restate(grown, splits, view)
        files = [(pair, told) for pair, told in explained if not (told.findings or pair.set)]
        yield from file_leaks.restate(files, splits, view)


def _tables(explained: Sequence[Explained]) -> Iterator[Explained]:
    return ((pair, told) for pair, told in explained if isinstance(told.findings, ChangedRows))
