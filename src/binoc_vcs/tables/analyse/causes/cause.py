"""What all causes share: they claim the changes that they explain, and count them exactly."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables import joins
from binoc_vcs.tables.analyse.pending import FieldChanges, Pending
from binoc_vcs.tables.analyse.tally import CellChange
from binoc_vcs.tables.read import kinds
from binoc_vcs.tables.read.cells import Indexes, Mask


class Cause:
    def __init__(self, name: str, **params: Any) -> None:
        self.name = name
        self.params = params
        self.cells = Counter[str]()
        """How many changes it explains in each field."""
        self.rows = 0
        self.first_rows: list[int] = []
        """The first of those rows, by their numbers in the old table."""
        self.examples: dict[str, CellChange] = {}
        """The first change that it explains in each field."""

    def explains(self, pending: Pending) -> Mapping[str, Mask]:
        """For some of the pending fields, which of their changes have this cause."""
        raise NotImplementedError

    def claim(self, pending: Pending) -> None:
        """Count the changes that it explains, and take them from those that are pending."""
        numbers, touched = pending.batch.numbers[0], []
        for name, explained in self.explains(pending).items():
            changes, chosen = pending.fields[name], np.flatnonzero(explained)
            if len(chosen):
                self.cells[name] += len(chosen)
                touched.append(changes.rows[chosen])
                self.examples.setdefault(name, _change(changes.take(chosen[:1]), numbers))
                pending.remove(name, explained)
        if touched:
            rows = joins.distinct(np.concatenate(touched))
            self.rows += len(rows)
            self.first_rows += numbers[rows[: MAX_EXAMPLES - len(self.first_rows)]].tolist()


def _change(one: FieldChanges, numbers: Indexes) -> CellChange:
    steps = one.steps[0] if one.steps else ()
    return CellChange(int(numbers[one.rows[0]]), *one.sample[0], kinds.OTHER, steps)
