"""Find alike items among thousands: a small sketch of each, and an index of their features."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import chain

import numpy as np

from binoc_vcs.sdk import Node
from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Hashes

Sketch = Hashes
"""Distinct hashes in ascending order."""
_SIZE = 256
_PROBES = 24
"""An item's rarest features, by which its candidates are looked up."""
_CROWD = 40
_CANDIDATES = 8


def sketch(features: Iterable[Hashes]) -> Sketch:
    """The smallest of well-mixed hashes: a sample that two items draw alike."""
    kept = np.empty(0, np.uint64)
    for hashes in features:
        fresh = hashes[hashes < kept[-1]] if len(kept) == _SIZE else hashes
        kept = joins.distinct(np.concatenate([kept, fresh]))[:_SIZE]
    return kept


def likeness(a: Sketch, b: Sketch) -> float:
    """The estimated share of features in common, from 0 to 1."""
    common = np.count_nonzero(joins.among_sorted(a, b))
    if _SIZE in (len(a), len(b)):  # compare over the range of hashes that both cover
        limit = min(side[-1] for side in (a, b) if len(side) == _SIZE)
        a, b = a[a <= limit], b[b <= limit]
    return 2 * int(common) / (len(a) + len(b))


def alike(
    old: Mapping[Node, Sketch], new: Mapping[Node, Sketch], least: float
) -> Iterator[tuple[Node, Node]]:
    """Pairs at least this alike, best first. A kept name is evidence too, and halves the bar."""
    if not old:
        return
    sources, holders = list(old), joins.Holders(list(old.values()))
    namesakes: dict[str, list[Node]] = {}
    for node in sources:
        namesakes.setdefault(_stem(node), []).append(node)
    scored = []
    for target, features in new.items():
        likely = [sources[number] for number in _likely(features, holders)]
        named = namesakes.get(_stem(target), [])[:_CANDIDATES] if likely else []
        for source in dict.fromkeys([*likely, *named]):
            score, same_name = likeness(old[source], features), _stem(source) == _stem(target)
            if score >= (least / 2 if same_name else least):
                names = SequenceMatcher(None, source.path, target.path).quick_ratio()
                bonus = 0.1 * same_name + 0.01 * names
                scored.append((score + bonus, source, target))
    for _, source, target in sorted(scored, key=lambda entry: -entry[0]):
        yield source, target


def _likely(features: Sketch, holders: joins.Holders) -> list[int]:
    """The numbers of the items that hold most of a sketch's rarest features."""
    starts, counts = holders.runs(features)
    rarest = counts.argsort(kind="stable")[np.count_nonzero(counts == 0) :][:_PROBES]
    crowds = zip(starts[rarest].tolist(), np.minimum(counts[rarest], _CROWD).tolist(), strict=True)
    votes = Counter(chain.from_iterable(holders.numbers[n : n + k].tolist() for n, k in crowds))
    leaders = votes.most_common(_CANDIDATES)
    return [number for number, count in leaders if 3 * count >= leaders[0][1]]


def _stem(node: Node) -> str:
    return node.item.name.partition(".")[0].casefold()
