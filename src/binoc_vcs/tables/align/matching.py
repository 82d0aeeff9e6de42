"""Align two tables: link their columns, cancel identical rows, then pair the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from binoc_vcs.sdk.data.artifacts import text
from binoc_vcs.sdk.data.identity import IdentityPolicy
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.align import (
    columns,
    fields,
    guessing,
    key_choice,
    keyed,
    nearness,
    outlines,
    parameters,
)
from binoc_vcs.tables.align.alignment import Alignment, Basis, Links, MatchedBy
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.align.keyed import KeyMeasure
from binoc_vcs.tables.read.cells import Indexes, Pairs
from binoc_vcs.tables.read.rows import RowHashes, Rows, both
from binoc_vcs.tables.read.sides import Sides, share_surplus


def align(old: Rows, new: Rows, settings: TableSettings) -> Alignment:
    """Decide who is who. Swapping the two tables gives the inverse."""
    sides = old, new
    while True:
        widths = share_surplus(sides)
        alignment = _with_renames(sides, settings)
        if share_surplus(sides) == widths:  # a large table shows its widest row only when read
            return _across_columns(sides, alignment, settings)


def ignored_columns(settings: TableSettings) -> frozenset[str]:
    """A column of the declared key is never ignored."""
    return frozenset(settings.ignore_columns or ()).difference(settings.row_identity.columns or ())


def _with_renames(sides: Sides, settings: TableSettings) -> Alignment:
    """Renamed columns help to match rows, and matched rows show which columns were renamed."""
    ignored, old_names = ignored_columns(settings), sides[0].names
    named = {i: j for i, j in columns.by_name(sides).items() if old_names[i] not in ignored}
    spare = columns.unlinked(sides, named, ignored)
    if not all(spare):
        return _match_rows(sides, named, settings)
    guessed = columns.likely_renames(sides, spare)
    alignment = _match_rows(sides, named | guessed, settings)
    renamed = columns.renames(sides, spare, alignment.partner)
    return alignment if renamed == guessed else _match_rows(sides, named | renamed, settings)


def _across_columns(sides: Sides, alignment: Alignment, settings: TableSettings) -> Alignment:
    """If few rows were paired because values changed columns, pair them by following the values."""

    def pairs(found: Alignment) -> int:
        return len(found.partner) - len(found.unpaired[0])

    half = min(len(alignment.partner), alignment.new_count) / 2
    if pairs(alignment) >= half or alignment.matched_by not in ("inferred-key", "content"):
        return alignment
    crossed = columns.crossed(sides, alignment.columns)
    followed = crossed and _match_rows(sides, crossed, settings)
    if not followed or pairs(followed) < max(half, parameters.FEW_ROWS):
        return alignment
    old, new = (side.hashes(alignment.places(n)) for n, side in enumerate(sides))
    basis = np.where(old == new[followed.partner], Basis.IDENTICAL, Basis.SIMILAR).astype(np.uint8)
    basis[followed.unpaired[0]] = Basis.UNPAIRED
    return replace(
        alignment,
        partner=followed.partner,
        basis=basis,
        matched_by="content",
        key=(),
        uncertain=False,
    )


def _match_rows(sides: Sides, links: Links, settings: TableSettings) -> Alignment:
    links = dict(sorted(links.items(), key=lambda link: link[1]))
    removed, added = columns.unlinked(sides, links, ignored_columns(settings))
    matched_by, key = _method(sides, links, settings)
    names, no_rows = (sides[0].names, sides[1].names), np.empty(0, np.int32)
    basis = no_rows.astype(np.uint8)
    blank = Alignment(names, links, (removed, added), no_rows, basis, 0, matched_by, key)
    every = [] if key or matched_by == "position" else fields.to_match_by(sides, links)
    likely_key = key_choice.likely(sides, every) if matched_by == "inferred-key" else key
    _scan(sides, blank, likely_key, declared=bool(key))
    if matched_by == "position":
        return _by_position(sides, blank)
    alignment = _identical_rows(sides, blank)
    if key:
        return _by_declared_key(sides, alignment, settings.row_identity.policy)
    if not links:
        return _unmatched(alignment)
    guessed = guessing.guess(sides, alignment, every)
    if guessed.key or not all(map(len, guessed.unpaired)):
        return guessed
    near = nearness.pairs(sides, alignment, settings.tolerance)
    if not len(near[0]):
        near = outlines.pairs(sides, alignment)
    if not len(near[0]):
        return guessed
    return guessing.guess(sides, alignment.with_pairs(near, Basis.SIMILAR), every)


def _method(
    sides: Sides, links: Links, settings: TableSettings
) -> tuple[MatchedBy, tuple[Field, ...]]:
    """A declared key comes first, then the format's own, if both tables have all its fields."""
    identity = settings.row_identity
    choices: dict[MatchedBy, Sequence[str]] = {
        "declared-key": identity.columns or (),
        "schema-key": sides[1].table.key,
    }
    for matched_by, names in choices.items():
        key = tuple(filter(None, (fields.named(sides, links, name) for name in names)))
        if names and len(key) == len(names):
            return matched_by, key
    fallback = identity.fallback
    return fallback if fallback == "content" or fallback == "position" else "inferred-key", ()


def _scan(sides: Sides, blank: Alignment, key: tuple[Field, ...], *, declared: bool) -> None:
    """Take in one pass the hashes that are needed of every row."""

    def scan(side: int) -> None:
        shared, whole = blank.places(side), blank.compared(side)
        keys = [KeyMeasure(key, side, declared)] if key else []
        sides[side].prepare(RowHashes(tuple(shared)), RowHashes(tuple(whole)), *keys)
        for measure in keys:  # first, as it may free memory for the next sort
            keyed.measured(sides[side], measure)
        sides[side].distinct(shared)

    both(sides, scan)


def _by_position(sides: Sides, blank: Alignment) -> Alignment:
    old, new = (side.hashes(blank.places(n)) for n, side in enumerate(sides))
    partner, shorter = np.arange(len(old), dtype=np.int32), min(len(old), len(new))
    partner[shorter:] = joins.UNPAIRED
    basis = np.zeros(len(old), np.uint8)
    basis[:shorter] = np.where(old[:shorter] == new[:shorter], Basis.IDENTICAL, Basis.DECLARED)
    return replace(blank, partner=partner, basis=basis, new_count=len(new))


def _identical_rows(sides: Sides, blank: Alignment) -> Alignment:
    old, new = (side.hashes(blank.places(n)) for n, side in enumerate(sides))
    twins = any(side.distinct(blank.places(n)) < side.count for n, side in enumerate(sides))
    if blank.columns:
        backwards = twins and _is_later(sides, blank)
        partner = sequences.cancel(old, new, twins=twins, backwards=backwards)
    else:
        partner = np.full(len(old), joins.UNPAIRED, np.int32)
    basis = (partner != joins.UNPAIRED).view(np.uint8) * np.uint8(Basis.IDENTICAL)
    return replace(blank, partner=partner, basis=basis, new_count=len(new))


def _is_later(sides: Sides, blank: Alignment) -> bool:
    """Whether the old table sorts after the new one, by length and then by content.

    Which of several equal rows is left over is a free choice. Making it from the table that sorts
    first gives the same answer whichever is the older.
    """
    old, new = (side.hashes(blank.places(n)) for n, side in enumerate(sides))
    if len(old) != len(new):
        return len(old) > len(new)
    row = np.flatnonzero(old != new)[:1]
    texts = (
        [sorted(map(text, cells)) for cells in side.take(row).select(blank.places(n)).rows()]
        for n, side in enumerate(sides)
    )
    return next(texts) > next(texts)


def _by_declared_key(sides: Sides, alignment: Alignment, policy: IdentityPolicy) -> Alignment:
    """Only the rows that an `ignore` policy hands on are left to a guess."""
    keys, leftovers = keyed.key_hashes(sides, alignment.key, declared=True), alignment.unpaired
    old, new = (rows[~found.blank[rows]] for found, rows in zip(keys, leftovers, strict=True))
    if any(len(found.repeated) for found in keys):  # identical rows leave nothing to choose
        old, new = (
            rows[joins.first_of_each(sides[n].hashes(alignment.compared(n))[rows])]
            for n, rows in enumerate((old, new))
        )
    i, j = joins.pair_unique(keys[0].hashes[old], keys[1].hashes[new])
    alignment = alignment.with_pairs((old[i], new[j]), Basis.DECLARED)

    def handed_on(side: int) -> Indexes:
        rows = alignment.unpaired[side]
        blank = keys[side].blank[rows] & (policy.on_null_key == "ignore")
        repeated = keyed.repeats(keys, side, rows) & (policy.on_duplicate_key == "ignore")
        return np.compress(blank | repeated, rows)

    undecided: Pairs = handed_on(0), handed_on(1)
    if not all(map(len, undecided)):
        return alignment
    return guessing.guess(sides, alignment, fields.to_match_by(sides, alignment.columns), undecided)


def _unmatched(alignment: Alignment) -> Alignment:
    """Tables that share no column share no row."""
    return replace(alignment, matched_by="content", uncertain=True)
