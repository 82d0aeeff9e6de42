"""What a Frictionless data package says of one table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from binoc_vcs.sdk.data.artifacts import placeholder


@dataclass(frozen=True, kw_only=True)
class SchemaField:
    name: str
    type: str = "any"
    required: bool = False
    unique: bool = False
    enum: tuple[str, ...] | None = None
    """The allowed values, as a cell would spell them."""
    missing: tuple[str, ...] = ("",)
    """The texts that stand for no value."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """How the type is spelled, under the standard's keys: `format`, `decimalChar` and so on."""


@dataclass(frozen=True, kw_only=True)
class Resource:
    """What is None is not stated."""

    delimiter: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    fields: tuple[SchemaField, ...] = ()
    primary_key: tuple[str, ...] = ()

    def column(self, name: str) -> str:
        """A field's column. Without a header, columns are called by their places."""
        names = [known.name for known in self.fields]
        return placeholder(names.index(name)) if self.header is False and name in names else name

    def place(self, name: str, columns: Sequence[str]) -> int | None:
        """Where a field is among a table's columns, whose case and outer spaces may differ."""
        if (wanted := self.column(name)) in columns:
            return list(columns).index(wanted)
        loose = [column.strip().casefold() for column in columns]
        return loose.index(wanted.casefold()) if wanted.casefold() in loose else None
