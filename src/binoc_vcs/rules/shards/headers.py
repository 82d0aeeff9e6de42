"""Whether the shards of a table agree on its columns, and which do not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from binoc_vcs.sdk import Diagnostic, words
from binoc_vcs.sdk.data import Table, column_names
from binoc_vcs.sdk.data.artifacts import Batch

_MAX_WARNINGS = 5


def usual(tables: Sequence[Table]) -> Sequence[str]:
    """The columns that most shards have, as the first of those orders them."""
    [(names, _)] = Counter(frozenset(table.columns) for table in tables).most_common(1)
    return next(table.columns for table in tables if frozenset(table.columns) == names)


def overlap(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two headers are of one table: at least half the names of each are in the other."""
    return 2 * len(set(ours).intersection(theirs)) >= max(len(ours), len(theirs))


def agree(tables: Sequence[Table]) -> bool:
    """Whether some files can be one table: most of them have about the same columns."""
    described = [table for table in reconciled(tables) if table.columns]
    if not described:
        return True
    names = usual(described)
    return 3 * sum(_mostly(table.columns, names) for table in described) >= 2 * len(described)


def _mostly(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Two narrow tables about different things may well share one column of two."""
    return 2 * len(set(ours).intersection(theirs)) > min(len(ours), len(theirs))


def reconciled(tables: Sequence[Table]) -> list[Table]:
    """Settle the headers of shards that were each read alone, if some of them have none.

    A first row that no other shard repeats and that may be data then is data. Shards without a
    header take the names of one that has as many columns.
    """
    if not any(map(_is_headless, tables)):
        return list(tables)
    repeats = Counter(tuple(table.columns) for table in tables)
    tables = [
        _headless(t) if t.header_in_doubt and repeats[tuple(t.columns)] < 2 else t for t in tables
    ]
    names = {len(t.columns): t.columns for t in reversed(tables) if not _is_headless(t)}
    return [
        replace(t, columns=names.get(len(t.columns), t.columns)) if _is_headless(t) else t
        for t in tables
    ]


def in_doubt(tables: Sequence[Table]) -> bool:
    """Whether some name may be a value. A first row that two shards start with is a header."""
    repeats = Counter(tuple(table.columns) for table in tables)
    return any(table.header_in_doubt and repeats[tuple(table.columns)] < 2 for table in tables)


def disagreements(tables: Mapping[str, Table], *, named: bool) -> Iterator[Diagnostic]:
    """A warning for each way in which some shards, given by name, differ from most.

    The columns are `named` unless their names may be values that must not be shown.
    """
    groups: dict[frozenset[tuple[str, str]], list[str]] = {}
    for name, table in tables.items():
        if table.columns:
            groups.setdefault(frozenset(_typed_columns(table).items()), []).append(name)
    most, *others = sorted(groups.values(), key=len, reverse=True) or [[]]
    for odd in others[:_MAX_WARNINGS]:
        how = _difference(tables[odd[0]], tables[most[0]]) if named else ""
        message = f"The columns of {words.series(odd, 4)} differ from those of {most[0]}{how}"
        yield Diagnostic("warning", "binoc.shards_disagree", message)
    if rest := list(chain.from_iterable(others[_MAX_WARNINGS:])):
        message = f"The columns of {words.series(rest, 4)} differ in yet other ways"
        yield Diagnostic("warning", "binoc.shards_disagree", message)


def _typed_columns(table: Table) -> dict[str, str]:
    """Where fields have no order, as in JSON, a type only describes the values at hand."""
    return {c: table.types.get(c, "") if table.ordered_columns else "" for c in table.columns}


def _difference(odd: Table, most: Table) -> str:
    ours, theirs = _typed_columns(odd), _typed_columns(most)
    found = [
        *(f"{words.quote(name)} is extra" for name in ours if name not in theirs),
        *(f"{words.quote(name)} is missing" for name in theirs if name not in ours),
        *(
            f"{words.quote(name)} is {kind or 'text'}, not {theirs[name] or 'text'}"
            for name, kind in ours.items()
            if theirs.get(name, kind) != kind
        ),
    ]
    return f": {words.series(found)}"


def _is_headless(table: Table) -> bool:
    return bool(table.columns) and list(table.columns) == column_names([None] * len(table.columns))


def _headless(table: Table) -> Table:
    first: list[Batch] = [[table.columns]]
    names = column_names([None] * len(table.columns))
    return replace(
        table, columns=names, read=lambda: chain(first, table.read()), header_in_doubt=False
    )
