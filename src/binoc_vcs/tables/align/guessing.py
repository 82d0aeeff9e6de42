"""Pair the rows that neither identity nor a declared key has paired, and infer a key."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.align import (
    key_choice,
    key_search,
    model,
    parameters,
    replacements,
    shortcuts,
)
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.align.key_choice import InferredKey
from binoc_vcs.tables.align.key_search import CandidateKey, Round
from binoc_vcs.tables.align.leftovers import Leftovers
from binoc_vcs.tables.align.model import KeyEvidence, Prior
from binoc_vcs.tables.align.places import Places
from binoc_vcs.tables.align.samples import Sample, sample_size
from binoc_vcs.tables.read.cells import Pairs
from binoc_vcs.tables.read.sides import Sides


def guess(
    sides: Sides, known: Alignment, fields: Sequence[Field], rows: Pairs | None = None
) -> Alignment:
    """Add to an alignment what its leftover rows suggest. With `rows`, only those may pair."""
    infer = known.matched_by == "inferred-key"
    rows = known.unpaired if rows is None else rows
    if not (infer or all(map(len, rows))):
        return known
    sample, start = Sample.draw(sides, fields, rows), known
    rounds = key_search.rounds(sample) if infer else iter([Round()])
    first = next(rounds)
    if min(map(len, rows)) > parameters.MANY_LEFTOVERS:
        start, rows = _narrowed(sides, sample, known, rows, first.best)
    start, rest = _respelled(start, Leftovers.read(sides, sample, rows))
    for keys in chain([first], rounds):
        alignment, key = _pair(start, rest, keys)
        if key and _bears_out(alignment, key.candidate):
            return key.credited(alignment)
    if not known.key and _is_hopeless(alignment):
        return replace(known, matched_by="content", uncertain=True)
    return replace(alignment, matched_by="content") if infer else alignment


def _narrowed(
    sides: Sides, sample: Sample, known: Alignment, rows: Pairs, best: CandidateKey | None
) -> tuple[Alignment, Pairs]:
    """Of very many leftovers, settle those that trials allow, and return the ones to be read."""
    keyed = rows[0][:0], rows[1][:0]
    if key := key_choice.verified(sides, sample, known, [best]):
        keyed = key.join(rows)
        if len(keyed[0]) and shortcuts.is_sound(sides, sample, key, keyed):
            known, keyed = known.with_pairs(keyed, Basis.SIMILAR), (rows[0][:0], rows[1][:0])
            rows = known.unpaired
    if min(map(len, rows)) <= parameters.MANY_LEFTOVERS:
        return known, rows
    size = sample_size(max(map(len, rows)))
    some = Leftovers.read(sides, sample, (joins.sample(rows[0], size), joins.sample(rows[1], size)))
    trial, _ = _pair(*_respelled(known, some), Round())
    if len(trial.edited) - len(known.edited) >= parameters.TRIAL_PAIRS:
        return known, rows
    return known, (np.sort(keyed[0]), np.sort(keyed[1]))


def _respelled(known: Alignment, rest: Leftovers) -> tuple[Alignment, Leftovers]:
    """Rows that differ only in case, spaces or the form of a number or date cancel too."""
    old, new = rest.contents
    alike = sequences.cancel(old, new, twins=True, backwards=old.tobytes() > new.tobytes())
    pairs = joins.pairs(alike)
    return known.with_pairs(rest.in_tables(pairs), Basis.SIMILAR), rest.without(pairs)


def _pair(known: Alignment, rest: Leftovers, keys: Round) -> tuple[Alignment, InferredKey | None]:
    """Pair without a key first, to see which key those pairs bear out. Then pair with it."""
    verified = partial(key_choice.verified, rest.sides, rest.sample, known)
    if not all(map(len, rest.numbers)):
        return known, verified([keys.best]) or verified(keys.every()[1:])
    evident = shortcuts.single_edits(rest, keys.best) if keys.best else None
    if evident and (key := verified([keys.best])):
        return known.with_pairs(rest.in_tables(evident), Basis.SIMILAR), key
    candidates = keys.every()
    evidence, prior = rest.evidence(Places.of(known, rest.numbers), candidates), _prior(known, rest)
    chosen, scores = model.decide(evidence, prior)
    if (spelling := rest.spelling_bits(evidence, chosen, scores)).any():
        evidence = replace(evidence, spelling_bits=spelling)
        chosen, _ = model.decide(evidence, prior)
    pairs = evidence.of(chosen)
    stable = key_choice.stable(candidates, rest, pairs, prior.identical)
    if key := verified(stable):
        same, different = key.verdicts(rest.in_tables(evidence.pairs))
        different &= not key.candidate.rank.accidental  # such fields change like any others
        on_key = KeyEvidence(key.candidate.fields, key.candidate.bits, same, different)
        pairs = evidence.of(model.decide(evidence, prior, on_key)[0])
        pairs = joins.joined([pairs, replacements.follow(rest.grids, pairs, key.candidate)])
    return known.with_pairs(rest.in_tables(pairs), Basis.SIMILAR), key


def _prior(known: Alignment, rest: Leftovers) -> Prior:
    """Edited rows are expected to keep their places as often as the paired rows kept theirs."""
    order = known.partner[known.partner != joins.UNPAIRED]
    steps = np.diff(order - np.searchsorted(known.unpaired[1], order))
    stayed = (np.count_nonzero(steps == 1) + 1) / (len(steps) + 2) if len(steps) else 1
    kept = np.array([parameters.KEPT[traits.role] for traits in rest.sample.traits], np.float32)
    return Prior(kept, min(float(stayed), parameters.STAYED), len(order))


def _bears_out(alignment: Alignment, key: CandidateKey) -> bool:
    """A few fields together are unique in any table, so they must match many rows to be its key."""
    if len(key.fields) > 1 and key.bits < parameters.KEY_BITS and _is_hopeless(alignment):
        return False
    return len(alignment.unpaired[0]) < len(alignment.partner)


def _is_hopeless(alignment: Alignment) -> bool:
    """Whether so few rows found a partner that the two tables are better told as unrelated."""
    fewer = min(len(alignment.partner), alignment.new_count)
    paired = len(alignment.partner) - len(alignment.unpaired[0])
    return fewer >= parameters.FEW_ROWS and paired < parameters.LEAST_MATCHED * fewer
