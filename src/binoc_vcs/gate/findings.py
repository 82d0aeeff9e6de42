"""What the gate found in one file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from binoc_vcs.sdk.data.limits import Limit


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A tag that the gate fails on, an amount that has a limit, or a file that went unchecked."""

    path: str
    name: str
    """The tag or the limit, by which a user accepts it. A broken key policy has none."""
    statement: str
    examples: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    """The files or folders that hold the item, before and after the change."""
    limit: Limit | None = None
    amount: int = 1
    total: int = 0
    """The rows or cells of the old table, of which a limit may be a share."""
    unchecked: Literal["fetch failed", "not read"] | None = None

    @property
    def excessive(self) -> bool:
        return not self.limit.allows(self.amount, self.total) if self.limit else self.amount > 0

    def is_about(self, other: Finding) -> bool:
        """Whether two findings concern one item, though it may have been renamed in between."""
        inner, other_inner = (finding.path.partition("/>")[2] for finding in (self, other))
        shared = set(self.places) & set(other.places)
        return self.path == other.path or (inner == other_inner and bool(shared))
