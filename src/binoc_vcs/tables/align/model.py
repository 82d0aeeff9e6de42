"""The one score that decides every guess: the log odds that two rows are one entity.

This is Fellegi and Sunter's record linkage. An edit keeps each field with some chance, and draws
it afresh otherwise. Those chances, and how common edits are, are fitted in a few rounds.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import log2
from typing import Any

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen
from binoc_vcs.tables.align import assignment, parameters, shares
from binoc_vcs.tables.align.places import Places
from binoc_vcs.tables.read.cells import Hashes, Indexes, Mask, Pairs, Scores


@frozen
class Evidence:
    """What speaks for and against each candidate pair. Matrices have a column for each field."""

    pairs: Pairs
    bits: Scores
    """The rarity of each value that both rows have; 0 where they differ or are blank."""
    changed: Mask
    key_bits: Scores
    """For each pair, what agreeing on a candidate key adds."""
    spelling_bits: Scores
    """For each pair, what near spellings add."""
    neighbour_bits: Scores
    """For each field, the most that it is worth between rows that stand in the same place."""
    places: Places
    contents: Sequence[Hashes]
    """For each side, a hash of each leftover row."""

    def of(self, chosen: Indexes) -> Pairs:
        return self.pairs[0][chosen], self.pairs[1][chosen]

    @cached_property
    def telling(self) -> Scores:
        """The chance that each agreement is more than a coincidence."""
        return 1 - np.exp2(-self.bits)

    @cached_property
    def bits_in_place(self) -> Scores:
        """As `bits`, for rows that stand in the same place and are alike for that reason."""
        return np.minimum(self.bits, self.neighbour_bits)


@frozen
class KeyEvidence:
    """The key that was chosen, and how each candidate pair fares on it."""

    fields: Sequence[int]
    bits: float
    same: Mask
    different: Mask
    """A pair with a blank or repeated key is neither the same nor different."""


@frozen
class Prior:
    """What is known before any leftover rows are paired."""

    kept: Scores
    """For each field, the chance that an edit keeps its value."""
    stayed: float
    """The chance that an edited row keeps its place."""
    identical: int
    """The rows that kept everything, their key included."""


def decide(
    evidence: Evidence, prior: Prior, key: KeyEvidence | None = None
) -> tuple[Indexes, Scores]:
    """The numbers of the candidate pairs that are one entity, and the log odds of all."""
    # A key is taken on trust at first, so that a field that was rewritten can be found to be so.
    belief = key.same.astype(np.float32) if key else np.zeros(len(evidence.bits), np.float32)
    places = evidence.places
    for _ in range(parameters.ROUNDS):
        moved, in_place = _likelihoods(evidence, prior, key, belief)
        stayed = _log_odds_in_place(in_place, places.offsets(evidence.pairs), prior)
        scores = np.logaddexp2(stayed, _log_odds_moved(moved, stayed, evidence, prior))
        best = assignment.best_pairs(evidence.pairs, scores)
        earlier, belief = belief, np.zeros_like(belief)
        belief[best] = shares.probability(scores[best])
        chosen = best[scores[best] >= parameters.THRESHOLD]
        if np.abs(belief - earlier).max(initial=0) < parameters.SETTLED:
            break
        places = evidence.places.given(evidence.of(chosen))
    rivals = assignment.rival_scores(evidence.pairs, scores, chosen, evidence.contents)
    return chosen[scores[chosen] - np.logaddexp2(rivals, 0) >= parameters.THRESHOLD], scores


def _likelihoods(
    evidence: Evidence, prior: Prior, key: KeyEvidence | None, belief: Scores
) -> tuple[Scores, Scores]:
    """How much likelier, in bits, each pair's cells are if it is one entity than if it is two.

    The second array holds for pairs that stand in the same place. The weights are fitted to the
    pairs, each counted by the `belief` that it is right.
    """
    agreed, changed = belief @ evidence.telling, belief @ evidence.changed
    kept = _blended(agreed, agreed + changed, prior.kept)
    moved, in_place = _of_cells(evidence, kept, ())
    others = evidence.spelling_bits + evidence.key_bits
    if key:
        keyed = _of_cells(evidence, kept, key.fields)
        moved, in_place = (
            np.where(key.same, keyed[0], moved),
            np.where(key.same, keyed[1], in_place),
        )
        # The rows that are identical show how seldom a key changes, which `kept` cannot.
        usual = 1 - kept[list(key.fields)].prod()
        rekeyed = _blended(belief @ key.different, prior.identical + belief.sum(), usual)
        others += key.different * np.clip(np.log2(rekeyed / usual), -parameters.REKEY_BITS, 0)
        others += key.same * np.maximum(key.bits - evidence.key_bits, 0)
    return moved + others, in_place + others


def _of_cells(evidence: Evidence, kept: Scores, key: Sequence[int]) -> tuple[Scores, Scores]:
    """The part of `_likelihoods` that comes from equal and unequal cells, if `key` is kept."""
    in_key = np.zeros(len(kept), np.float32)
    in_key[list(key)] = 1

    def edit(chances: Scores, share: float) -> Scores:
        """The log chance that an edit keeps and changes just the fields that each pair does."""
        keeping, changing = (np.log2(p) * (1 - in_key) for p in (chances, 1 - chances))
        cost: Scores = evidence.telling @ keeping + evidence.changed @ changing
        return cost + log2(share / (1 - chances.prod()))  # an edit changes at least one field

    heavy = parameters.HEAVY_EDIT
    edited = np.logaddexp2(edit(kept, 1 - 2 * heavy), edit(kept / 2, heavy))
    moved, in_place = (
        np.logaddexp2(bits @ np.ones_like(in_key) + edited, bits @ in_key + log2(heavy))
        for bits in (evidence.bits, evidence.bits_in_place)
    )
    return moved, in_place


def _log_odds_in_place(likelihoods: Scores, offsets: Scores, prior: Prior) -> Scores:
    """The log odds that a row was edited where it stood, and not replaced there by another.

    How common either is gets fitted. A pair that misses the place by a few lines counts for less.
    """
    exact = offsets == 0
    share = shares.fit(likelihoods[exact], int(exact.sum()), parameters.EDIT_ODDS * prior.stayed)
    odds = np.minimum(share.odds(np.where(exact, likelihoods, -np.inf)), parameters.MAX_EDIT_ODDS)
    with np.errstate(divide="ignore"):
        scores: Scores = likelihoods + np.log2(odds / (1 + offsets) ** 2)
    return scores


def _log_odds_moved(
    likelihoods: Scores, in_place: Scores, evidence: Evidence, prior: Prior
) -> Scores:
    """The log odds that a row was edited and moved, among all the rows that it could have become.

    The share of such rows is fitted, so pairs that are no more frequent than chance would make
    them count for nothing.
    """
    fewer, more = sorted(map(len, evidence.contents))
    moved = likelihoods - log2(more)
    best = assignment.best_pairs(evidence.pairs, np.maximum(in_place, moved))
    rest = best[in_place[best] <= np.maximum(0, moved[best])]
    stayed = len(best) - len(rest)
    moved = likelihoods - log2(min(more, more - stayed + 1))
    own = np.full(len(moved), -np.inf)
    own[rest] = moved[rest]
    share = shares.fit(moved[rest], fewer - stayed, parameters.EDIT_ODDS * (1 - prior.stayed))
    scores: Scores = moved + np.log2(np.minimum(share.odds(own), parameters.EDIT_ODDS))
    return scores


def _blended(seen: NDArray[Any], total: NDArray[Any], usual: NDArray[Any]) -> Scores:
    """A rate as it was seen, drawn towards the usual one where little was seen."""
    rate: Scores = (seen + parameters.PRIOR_PAIRS * usual) / (total + parameters.PRIOR_PAIRS)
    return rate
