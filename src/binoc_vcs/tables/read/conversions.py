"""Read two formats as one: a number in Parquet has no spelling that CSV's could differ from."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from binoc_vcs.sdk.data import geometry
from binoc_vcs.sdk.data.artifacts import NULL, Cell, Table, bytes_cell, text
from binoc_vcs.tables.geometry import shapes
from binoc_vcs.tables.read import codes, values
from binoc_vcs.tables.read.cells import Respelling

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_HEX = re.compile("(?:[0-9a-fA-F]{2})+")
_BYTES_MARK = re.compile(r"⟦\d+ bytes?⟧ ")
_TRUTHS = {"true": "true", "false": "false", "1": "true", "0": "false"}


def respellings(table: Table, other: Table) -> dict[int, Respelling]:
    """Per column of `table`, how to spell its cells for comparison with `other`."""
    if table.format == other.format or not (table.types or other.types):
        return {}
    found = {}
    for place, name in enumerate(table.columns):
        types = f"{table.types.get(name, '')} {other.types.get(name, '')}".lower()
        if name not in other.columns:  # perhaps renamed, and then of any type that it has here
            types += " ".join(t for n, t in other.types.items() if n not in table.columns).lower()
        found[place] = _respelling(types, numbering=codes.is_numbering(name))
    return found


def same_value(column: str, cells: Sequence[Cell], types: Sequence[Mapping[str, str]]) -> bool:
    """Whether the cells of two tables, which have these `Table.types`, are only respelled.

    The 3.50 of a CSV file is the number 3.5 of a JSON file. Two texts are equal only as written.
    """
    kinds = " ".join(side.get(column, "") for side in types).lower()
    old, new = map(_respelling(kinds, numbering=codes.is_numbering(column)).apply, cells)
    return old == new


def _respelling(types: str, *, numbering: bool) -> Respelling:
    numeric = re.search("int|float|dec|num|real|doub", types)
    dated, logical = re.search("date|time", types), "bool" in types
    binary, shaped = re.search("binary|blob", types), "geometry" in types

    def respell(cell: str) -> str:
        if cell == NULL:
            return ""
        if shaped and geometry.may_be_one(cell):
            return shapes.normal_cell(cell)
        if binary and _HEX.fullmatch(cell):
            return text(bytes_cell(bytes.fromhex(cell)))
        if "⟦" in cell:  # a format without bytes holds them in hex, also within JSON
            return _BYTES_MARK.sub("", cell)
        if logical and cell.lower() in _TRUTHS:
            return _TRUTHS[cell.lower()]
        if numeric and "," not in cell and (number := values.number(cell)) is not None:
            shortest = _shortest(number)
            return cell if numbering and "." in shortest else shortest  # version 1.10 is not 1.1
        if dated and _ISO_DATE.match(cell) and (moment := values.moment(cell)):
            parts = (str(part).zfill(2) for part in moment[:6])
            spelled = "{}-{}-{} {}:{}:{}.{}".format(*parts, moment[6]).removesuffix(".")
            return spelled.removesuffix(" 00:00:00") + str(moment[-1])
        return cell

    unusual = [r"^\x00null$", "⟦"]
    if shaped:
        unusual.append(geometry.PATTERN)
    if binary:
        unusual.append("^[0-9a-fA-F]+$")
    if numeric:
        unusual.append(r"\.[0-9]*0$|\.$|^-?\.|[eE+]")
    if dated:
        unusual.append(":")
    return Respelling("." if logical else "|".join(unusual), respell)


def _shortest(number: Decimal) -> str:
    digits = f"{number:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
