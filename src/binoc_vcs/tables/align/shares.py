"""Estimate what share of some candidate pairs are real, from their likelihoods alone."""

from __future__ import annotations

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables.read.cells import Indexes, Scores

_LEVELS = np.arange(-8, 33)
"""Likelihoods in whole bits. Beyond this range, a pair is as good as refuted or proved."""
_SHARES = 1 / (1 + np.exp2(np.arange(-16, 25)))
"""The shares that are tried, evenly spaced in log odds."""
_FITS = np.log2(1 - _SHARES + _SHARES * np.exp2(_LEVELS)[:, None])
"""For a pair at each level, the log likelihood of each share."""


@frozen
class Share:
    log_posterior: Scores
    """For each of the shares that are tried."""

    def odds(self, likelihoods: Scores) -> Scores:
        """For each pair, the odds of being real that all the *other* pairs give it."""
        without = self.log_posterior - _FITS
        weights = np.exp2(without - without.max(axis=1, keepdims=True))
        odds: Scores = (weights @ _SHARES) / (weights @ (1 - _SHARES))
        return odds[_level(likelihoods)]


def fit(likelihoods: Scores, count: int, usual_odds: float) -> Share:
    """There are `count` pairs, and those that have no entry in `likelihoods` are refuted."""
    pairs = np.bincount(_level(likelihoods), minlength=len(_LEVELS))
    pairs[0] += count - len(likelihoods)
    # A beta prior that is worth about one pair, with the spacing of the grid allowed for.
    prior = usual_odds * np.log2(_SHARES) + np.log2(1 - _SHARES)
    return Share(prior + pairs @ _FITS)


def probability(log_odds: Scores) -> Scores:
    chances: Scores = np.exp2(log_odds - np.logaddexp2(log_odds, 0))
    return chances


def _level(likelihoods: Scores) -> Indexes:
    levels: Indexes = np.rint(np.clip(likelihoods, _LEVELS[0], _LEVELS[-1])).astype(np.int64)
    return levels - int(_LEVELS[0])
