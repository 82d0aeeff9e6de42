"""Rows that this change put into two splits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.across.rows import ExplainedTable
from binoc_vcs.rules.across.split_rows import Columns, SplitRows, UncheckableError
from binoc_vcs.rules.across.splits import OVERLAP, TRAIN, Split, Splits, not_checked
from binoc_vcs.sdk import Edit, Explanation, Pair, View, words
from binoc_vcs.tables import joins
from binoc_vcs.tables.read import roles
from binoc_vcs.tables.read.cells import Hashes, Indexes, Mask

Explained = tuple[Pair, Explanation]
_RECOGNISABLE = 0.4
"""Where a smaller share of rows is distinct, as in a column of labels, equal rows mean nothing."""
_BEYOND_CHANCE = 5
"""Rows that are equal only in some columns count if they are this many times what chance gives."""
_ROW_NUMBERS = ("column_1", "index", "idx", "unnamed: 0", "__index_level_0__")


@frozen
class Leak:
    other: Split
    rows: Indexes
    """As the new version of the table numbers them."""
    but_for: Sequence[str]
    """The table's columns that were left out of the comparison, if any had to be."""


def restate(grown: Sequence[Explained], splits: Splits, view: View) -> Iterator[Explained]:
    """`grown` are the tables of some split that have new or edited rows."""
    search = _Search(splits, SplitRows(splits, view))
    tables = [
        (split, ExplainedTable(p, told, view)) for p, told in grown if (split := splits.of(p.node))
    ]
    # A row that came to two splits at once is told of in the one that is not for training.
    for split, table in sorted(tables, key=lambda entry: entry[0].name == TRAIN):
        told = table.explanation
        for other in splits.others(split):
            try:
                if leak := search.leak(table, split, other):
                    told = _with_leak(told, table, leak)
            except UncheckableError as reason:
                if table.changed.counts[1]:  # an edit seldom makes a leak, and needs no warning
                    told = replace(
                        told, diagnostics=(*told.diagnostics, not_checked(other, str(reason)))
                    )
        table.release()
        if told is not table.explanation:
            yield table.pair, told


class _Search:
    def __init__(self, splits: Splits, rows: SplitRows) -> None:
        self.splits = splits
        self.rows = rows
        self._told: dict[tuple[Split, Split, Columns, bool], list[Hashes]] = defaultdict(list)
        """The rows of one split that were reported to be in another."""

    def leak(self, table: ExplainedTable, split: Split, other: Split) -> Leak | None:
        changed = table.changed
        names = changed.columns[1]
        shared = self.rows.shared_columns(other, names, thorough=bool(changed.counts[1]))
        if not shared:
            return None
        fresh = np.concatenate([changed.unpaired(1), changed.edited[1]])
        bulk = changed.large or self.rows.is_large(other)
        choices = list(dict.fromkeys([shared, _without_numbering(shared, changed.key)]))
        own = dict(zip(choices, table.hashes(1, fresh, choices, bulk=bulk), strict=True))
        found, but_for = np.zeros(len(fresh), np.bool_), list[str]()
        for columns, theirs in zip(
            choices, self.rows.hashes(other, choices, bulk=bulk), strict=True
        ):
            equal = _equal(own[columns], theirs, whole=len(columns) == len(names)) & ~found
            for told in self._told[other, split, columns, bulk]:
                equal &= ~joins.among(own[columns], told)
            if equal.any():
                equal[equal] = ~self._overlapped(table, np.flatnonzero(equal), other, columns, bulk)
            if equal.any():
                found, but_for = found | equal, [name for name in names if name not in columns]
        for columns, hashes in own.items():
            self._told[split, other, columns, bulk].append(hashes[found])
        if not found.any():
            self.rows.require_whole(other)
            return None
        return Leak(other, np.sort(fresh[found]), but_for)

    def _overlapped(
        self, table: ExplainedTable, places: Indexes, other: Split, columns: Columns, bulk: bool
    ) -> Mask:
        """Which rows both splits had before. `places` count the added rows, then the edited."""
        changed, pair = table.changed, table.pair
        former = self.splits.of(pair.left) if pair.left else self.splits.of(pair.node, "from")
        names = changed.former if pair.left else {name: name for name in columns}
        now = tuple(name for name in columns if name in names)
        if not (former and now) or former.name == other.name:
            return np.zeros(len(places), np.bool_)
        then, added = tuple(names[name] for name in now), changed.counts[1]
        rows = (
            changed.unpaired(1)[places[places < added]],
            changed.edited[0][places[places >= added] - added],
        )
        [new], [old] = (
            table.hashes(1, rows[0], [now], bulk=bulk),
            table.hashes(0, rows[1], [then], bulk=bulk),
        )
        hashes, known = np.concatenate([new, old]), np.ones(len(places), np.bool_)
        for split in (former, replace(former, name=other.name)):
            if known.any():
                known &= joins.among_sorted(hashes, self.rows.hashes(split, [then], bulk=bulk)[0])
        return known


def _without_numbering(columns: Columns, key: Sequence[str]) -> Columns:
    """A copied row is often given a new id."""
    numbering = [name for name in columns if name.lower() in _ROW_NUMBERS]
    ids = [name for name in (key if len(key) == 1 else columns) if roles.is_called_id(name)]
    return (
        tuple(name for name in columns if name not in (*numbering, *ids[: len(ids) == 1]))
        or columns
    )


def _equal(ours: Hashes, theirs: Hashes, *, whole: bool) -> Mask:
    """Which of our rows are among theirs, which are sorted; or none, if chance would do as much."""
    equal, distinct = joins.among_sorted(ours, theirs), joins.count_distinct(theirs)
    if whole:
        return equal & (distinct >= _RECOGNISABLE * len(theirs))
    # Rows that meet within one split, as mostly blank ones do, also meet across two.
    equal &= ~joins.among(ours, joins.repeated(ours))
    # Each repeat among their rows is two rows that met by chance. One more stands for the unseen.
    chance = 2 * (len(theirs) - distinct + 1) / max(1, len(theirs))
    return equal & bool(equal.sum() > _BEYOND_CHANCE * chance * len(ours))


def _with_leak(told: Explanation, table: ExplainedTable, leak: Leak) -> Explanation:
    count, name = len(leak.rows), leak.other.name
    added = table.changed.unpaired(1)
    edited = not joins.among(leak.rows, added).all()
    rows = words.count(count, "new or edited row" if edited else "new row")
    said = f"{rows} {'is' if count == 1 else 'are'} also in the split {name}"
    if leak.but_for:
        secret = not table.context.shows_values(table.pair) and table.has_header_in_doubt
        columns = "some columns" if secret else words.series(map(words.quote, leak.but_for), 4)
        said += f", apart from {columns}"
    edit = Edit("split.overlap", said, {"count": count, "split": name}, OVERLAP)
    blocks = list(told.blocks)
    if examples := table.examples(1, leak.rows):
        if count == len(added) and not edited:  # the same examples would be shown twice
            blocks = [block for block in blocks if block.id != examples.id]
        blocks.insert(0, replace(examples, id="split-overlap", label=f"Also in {name}", extract=()))
    return replace(told, edits=(*told.edits, edit), blocks=tuple(blocks))
