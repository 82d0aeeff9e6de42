"""A table that is read in another shape than its file has."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import Table


@frozen
class Reshape:
    """What became of a table's shape."""

    name: str
    """One of "pivot", "regroup" and "nest"."""
    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def keeps_rows(self) -> bool:
        """Whether each row of the files is still one row."""
        return self.name == "nest"


@dataclass(frozen=True, kw_only=True)
class ReshapedTable(Table):
    original: Table
    reshape: Reshape


def reshaped(table: Table, reshape: Reshape, **changed: Any) -> ReshapedTable:
    """The table with other columns and another reader."""
    kept: dict[str, Any] = {f.name: getattr(table, f.name) for f in fields(Table)}
    kept |= {"key": table.key if reshape.keeps_rows else (), "formulas": None}
    original = table.original if isinstance(table, ReshapedTable) else table
    return ReshapedTable(**kept | changed, original=original, reshape=reshape)
