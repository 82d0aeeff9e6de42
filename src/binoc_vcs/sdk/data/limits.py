"""How much of a table one change may touch before `check` fails it."""

from __future__ import annotations

import re
from dataclasses import fields
from decimal import Decimal

from binoc_vcs.frozen import frozen

_WRITTEN = re.compile(r"(\d+(?:[,_]\d{3})*)|(\d+(?:\.\d+)?|\.\d+) ?%", re.ASCII)


@frozen
class Limit:
    """A count, or a percentage of what the old table had."""

    number: Decimal
    percent: bool = False

    @classmethod
    def from_text(cls, text: str) -> Limit:
        if not (found := _WRITTEN.fullmatch(text)):
            raise ValueError("a count or a percentage, such as 100 or 5%")
        return cls(Decimal((found[1] or found[2]).replace(",", "")), percent=bool(found[2]))

    def allows(self, amount: int, total: int) -> bool:
        """A table that had nothing has no share to exceed."""
        if self.percent:
            return not total or 100 * amount <= self.number * total
        return amount <= self.number

    def __str__(self) -> str:
        return f"{self.number:f}%" if self.percent else f"{self.number:,f}"


@frozen
class Limits:
    """What is None is taken from the defaults, or else is not limited."""

    rows_removed: Limit | None = None
    rows_added: Limit | None = None
    cells_changed: Limit | None = None
    cells_cleared: Limit | None = None


LIMIT_NAMES = tuple(field.name for field in fields(Limits))
