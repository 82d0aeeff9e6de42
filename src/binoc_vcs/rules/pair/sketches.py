"""Find alike items among thousands: a small sketch of each, and an index of their features."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import chain

import numpy as np

from binoc_vcs.sdk import Node
from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Hashes

Sketch = frozenset[int]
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
    return frozenset(kept.tolist())


def likeness(a: Sketch, b: Sketch) -> float:
    """The estimated share of features in common, from 0 to 1."""
    if _SIZE in (len(a), len(b)):  # compare over the range of hashes that both cover
        limit = min(max(side) for side in (a, b) if len(side) == _SIZE)
        return 2 * len(a & b) / (sum(map(limit.__ge__, a)) + sum(map(limit.__ge__, b)))
    return 2 * len(a & b) / (len(a) + len(b))


def alike(
    old: Mapping[Node, Sketch], new: Mapping[Node, Sketch], least: float
) -> Iterator[tuple[Node, Node]]:
    """Pairs at least this alike, best first. A kept name is evidence too, and halves the bar."""
    holders: defaultdict[int, list[Node]] = defaultdict(list)
    namesakes: dict[str, list[Node]] = {}
    for node, features in old.items():
        namesakes.setdefault(_stem(node), []).append(node)
        for feature in features:
            holders[feature].append(node)
    scored = []
    for target, features in new.items():
        rarest = sorted(filter(None, map(holders.get, sorted(features))), key=len)[:_PROBES]
        votes = Counter(chain.from_iterable(crowd[:_CROWD] for crowd in rarest))
        named = namesakes.get(_stem(target), [])[:_CANDIDATES] if votes else []
        leaders = votes.most_common(_CANDIDATES)
        likely = [node for node, count in leaders if 3 * count >= leaders[0][1]]
        for source in dict.fromkeys([*likely, *named]):
            score, same_name = likeness(old[source], features), _stem(source) == _stem(target)
            if score >= (least / 2 if same_name else least):
                names = SequenceMatcher(None, source.path, target.path).quick_ratio()
                bonus = 0.1 * same_name + 0.01 * names
                scored.append((score + bonus, source, target))
    for _, source, target in sorted(scored, key=lambda entry: -entry[0]):
        yield source, target


def _stem(node: Node) -> str:
    return node.item.name.partition(".")[0].casefold()
