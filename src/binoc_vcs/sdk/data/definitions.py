"""What a file says about how a table's values come about: its constraints and its formulas."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Constraint:
    """One clause of a table's definition, such as `UNIQUE` or `CHECK (age >= 0)`."""

    column: str | None
    """None if the clause belongs to the whole table."""
    kind: str
    """What the clause is called, without any value: "CHECK"."""
    text: str
    tokens: tuple[str, ...]
    """Equal for two spellings of one clause. Names are in capitals, without quotes."""
