"""What a field's values say of its fitness to identify rows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import gcd

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.read import roles, values
from binoc_vcs.tables.read.roles import Role

_SHAPELY = 8
"""From this many numbers on, one width or a rising order is unlikely to be an accident."""


@frozen
class Traits:
    role: Role
    called_id: bool
    """Whether the field's name is one that ids have."""
    length: float
    """The mean length of its values."""
    worded: bool = False
    """Whether its values have letters, and so a spelling."""
    whole: bool = False
    """Whether its values are whole numbers."""
    counter: bool = False
    """Whether it may just number the rows, and so shift when one is inserted."""
    coded: bool = False
    """Whether its numbers look like codes, whatever the field is called."""

    @property
    def can_key(self) -> bool:
        """Fractions and nested values are never part of a key."""
        return self.role < Role.MEASUREMENT or self.whole


def traits(names: Sequence[str], cells: Sequence[Sequence[Cell]], counts: Sequence[int]) -> Traits:
    """Each argument has an entry for the old side and one for the new. Cells are in file order."""
    sides = [values.filled(side) for side in cells]
    texts = sides[0] if sides[0] == sides[1] else [*sides[0], *sides[1]]  # a copy adds nothing
    role = min(roles.role(name, texts) for name in set(names))
    called_id = any(map(roles.is_called_id, names))
    length = sum(map(len, texts)) / max(1, len(texts))
    if not (texts and all(map(values.is_whole_number, texts))):
        worded = role < Role.MEASUREMENT and not all(map(values.any_moment, texts))
        return Traits(role, called_id, length, worded=worded)
    numbers = [[int(text.partition(".")[0]) for text in side] for side in sides]
    filled = [(side, count) for side, count in zip(numbers, counts, strict=True) if side]
    gapless = all(_fill_their_range(side, count) for side, count in filled)
    shapely = all(_look_assigned(side) for side, _ in filled)
    consecutive = all(max(side) - min(side) < count for side, count in filled)
    return Traits(
        role,
        called_id,
        length,
        whole=True,
        counter=gapless and consecutive and not any(map(roles.is_called_time, names)),
        coded=(gapless and max(counts) > 2)
        or (shapely and not any(map(roles.is_called_measure, names))),
    )


def _fill_their_range(numbers: Sequence[int], rows: int) -> bool:
    """Whether distinct numbers go in even steps, with no room for more than `rows` of them."""
    low = min(numbers)
    step = gcd(*(number - low for number in numbers)) or 1
    return len(set(numbers)) == len(numbers) and (max(numbers) - low) // step < rows


def _look_assigned(numbers: Sequence[int]) -> bool:
    """Whether numbers rise or have one width, as issued codes do and counts seldom do."""
    rising = all(a < b for a, b in pairwise(numbers))
    one_width = min(numbers) >= 1000 and len(str(min(numbers))) == len(str(max(numbers)))
    return len(numbers) >= _SHAPELY and (rising or one_width)
