"""Choose among candidate keys: one must agree with the pairs found, and be unique in all rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import log2

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import key_search, keyed, parameters
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.align.key_search import CandidateKey
from binoc_vcs.tables.align.keyed import KeyHashes
from binoc_vcs.tables.align.leftovers import Leftovers
from binoc_vcs.tables.align.samples import Sample
from binoc_vcs.tables.read.cells import Mask, Pairs
from binoc_vcs.tables.read.roles import Role
from binoc_vcs.tables.read.sides import Sides


@frozen
class InferredKey:
    """A candidate key that all rows of both tables bear out."""

    candidate: CandidateKey
    fields: tuple[Field, ...]
    hashes: Sequence[KeyHashes]

    def join(self, rows: Pairs) -> Pairs:
        """The pairs among some table rows that have one key, which is theirs alone."""
        i, j = joins.pairs(
            joins.pair_equal(*(h.hashes[r] for h, r in zip(self.hashes, rows, strict=True)))
        )
        same, _ = self.verdicts((rows[0][i], rows[1][j]))
        return rows[0][i[same]], rows[1][j[same]]

    def verdicts(self, pairs: Pairs) -> tuple[Mask, Mask]:
        """Which pairs of table rows have one key that is theirs alone, and which have two keys."""
        old, new = (found.hashes[rows] for found, rows in zip(self.hashes, pairs, strict=True))
        blank = self.hashes[0].blank[pairs[0]] | self.hashes[1].blank[pairs[1]]
        same = (old == new) & ~blank & ~keyed.repeats(self.hashes, 0, pairs[0])
        return same, (old != new) & ~blank

    def credited(self, alignment: Alignment) -> Alignment:
        """The alignment with this as its key, and as the basis of the pairs that share it."""
        edited, basis = alignment.edited, alignment.basis.copy()
        same, _ = self.verdicts((edited, alignment.partner[edited]))
        basis[edited[same]] = Basis.INFERRED_KEY
        return replace(alignment, basis=basis, key=self.fields)


def likely(sides: Sides, fields: Sequence[Field]) -> tuple[Field, ...]:
    """The key that the first rows of large tables suggest. Hashing it early may save a pass."""
    best = next(key_search.rounds(Sample.of_heads(sides, fields))).best if sides[0].bulk else None
    return _in_table_order(fields, best) if best else ()


def stable(
    candidates: Sequence[CandidateKey], rest: Leftovers, pairs: Pairs, identical: int
) -> list[CandidateKey]:
    """The keys that most rows kept, going by the `pairs` that were found without one.

    Those that changed in more than a few rows come last.
    """
    ranked = []
    for key in candidates:
        old, new = (
            grid[rows][:, list(key.fields)] for grid, rows in zip(rest.grids, pairs, strict=True)
        )
        rekeyed, joined = (old != new).any(axis=1), key.join(rest.grids)
        reused = joins.among(joined[0], pairs[0][rekeyed]) | joins.among(
            joined[1], pairs[1][rekeyed]
        )
        changed, kept = int(rekeyed.sum()), identical + int((~reused).sum())
        if key.counter:
            reuse = max(int(reused.sum()) / max(1, len(reused)), 2**-parameters.KEY_BITS)
            if reuse > parameters.UNSTABLE or _joins_strangers(key, rest, joined, identical):
                continue
            key = replace(key, bits=-log2(reuse))
        if changed < kept:
            excused = parameters.FEW_ROWS - 1 + parameters.UNSTABLE * kept
            ranked.append((max(0, changed - excused), key))
    return [key for _, key in sorted(ranked, key=lambda entry: entry[0])]


def verified(
    sides: Sides, sample: Sample, known: Alignment, candidates: Iterable[CandidateKey | None]
) -> InferredKey | None:
    """The first candidate that tells nearly all rows of both tables apart."""
    for candidate in filter(None, candidates):
        key = _in_table_order(sample.fields, candidate)
        hashes = keyed.key_hashes(sides, key, declared=False)
        rows = [side.distinct(known.compared(n)) for n, side in enumerate(sides)]
        if key_search.nearly_unique([h.distinct / n for h, n in zip(hashes, rows, strict=True)]):
            return InferredKey(candidate, key, hashes)
    return None


def _joins_strangers(key: CandidateKey, rest: Leftovers, joined: Pairs, identical: int) -> bool:
    """Whether row numbers join rows that have nothing else in common.

    Measurements may all have been revised, and so may any one field. Names would have stayed.
    """
    traits = rest.sample.traits
    others = [
        n for n in range(len(traits)) if n not in key.fields and rest.sample.field_bits[n] > 0
    ]
    named = any(traits[n].role < Role.MEASUREMENT for n in others)
    if not named or len(others) < 2 or len(joined[0]) < max(identical, parameters.FEW_ROWS):
        return False
    old, new = (grid[rows][:, others] for grid, rows in zip(rest.grids, joined, strict=True))
    chance = 2 ** -rest.sample.field_bits[others]
    return not ((old == new).mean(axis=0) > (1 + chance) / 2).any()


def _in_table_order(fields: Sequence[Field], candidate: CandidateKey) -> tuple[Field, ...]:
    return tuple(sorted((fields[n] for n in candidate.fields), key=Field.order))
