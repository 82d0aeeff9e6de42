"""The edits and examples for a table's geometry: its rows' shapes, reference system and bounds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from binoc_vcs.rules import extras
from binoc_vcs.rules.geo import descriptions, layers
from binoc_vcs.rules.geo.layers import WGS84, Layer, System
from binoc_vcs.sdk import CELLS, MAX_EXAMPLES, Block, Diagnostic, Edit, Example, words
from binoc_vcs.tables.analyse.patterns import FEW_ROWS
from binoc_vcs.tables.geometry import naming
from binoc_vcs.tables.geometry.tally import GeometryGroup

if TYPE_CHECKING:
    from binoc_vcs.tables.analyse.facts import TableFacts
    from binoc_vcs.tables.naming import PairNamer

_USUAL_NAMES = ("geometry", "geom", "")
"""A column of such a name need not be named."""
_SHIFTS = ("moved", "reshaped", "rounded", "projected", "unprojected", "unexamined")
"""A new reference system makes these kinds of change to every geometry."""
_SWEEPING = ("respelled", "noise", "rounded")
"""Where many geometries changed in such a way, an example would only repeat the headline."""
_CHANGED = words.tags("cell-change")


class GeometryStory:
    def __init__(self, facts: TableFacts, namer: PairNamer | None) -> None:
        """Without a `namer`, no row is named and no coordinate or distance given."""
        self.groups, self.namer = facts.modified.geometries.groups, namer
        self.tables = [side.table for side in facts.sides]
        old, new = map(layers.of, self.tables)
        renamed = facts.alignment.renamed
        self.layers = {
            after: (layer, new[after])
            for name, layer in old.items()
            if (after := renamed.get(name, name)) in new
        }

    def edits(self) -> Iterator[Edit]:
        for name, (old, new) in self.layers.items():
            yield from self._system(name, old.system, new.system)
        for name in dict.fromkeys(name for name, _ in self.groups):
            kinds = {kind: group for (column, kind), group in self.groups.items() if column == name}
            if self._reprojected(name) and (
                shifted := [kinds.pop(k) for k in _SHIFTS if k in kinds]
            ):
                count = sum(group.count for group in shifted)
                summary = f"coordinates changed in {_counted(count, name)}{_vertices(shifted)}"
                yield Edit(
                    "geometry.reproject", summary, {"column": name, "count": count}, _CHANGED
                )
            for kind, group in sorted(kinds.items(), key=lambda entry: -entry[1].count):
                summary = f"{_counted(group.count, name)} {self._what(name, kind, group)}"
                yield Edit(
                    f"geometry.{kind}", summary, {"column": name, "count": group.count}, _CHANGED
                )

    def bounds(self, *, alone: bool) -> Iterator[Edit]:
        """They follow from the rows, so they are a headline only if nothing else changed."""
        for name, (old, new) in self.layers.items():
            spelled = [naming.bounds(side.bounds) for side in (old, new) if side.bounds]
            if len(set(spelled)) == 2 and not self._reprojected(name):
                summary = f"the stated bounds{_of(name)} changed"
                summary += f" from ({spelled[0]}) to ({spelled[1]})" if self.namer else ""
                tags = words.tags("metadata-change") if alone else frozenset()
                yield Edit("geometry.bounds", summary, {"column": name}, tags, headline=alone)

    def blocks(self) -> list[Block]:
        """The rarest kinds of change come first, and the kinds take turns."""
        groups = sorted(self.groups.items(), key=lambda entry: entry[1].count)
        cases = (
            [(name, *example) for example in group.examples]
            for (name, kind), group in groups
            if kind not in _SWEEPING or group.count <= FEW_ROWS
        )
        chosen = list(filter(None, chain.from_iterable(zip_longest(*cases))))[:MAX_EXAMPLES]
        if not (self.namer and chosen):
            return []
        rows = self.namer.paired(np.array([case[1] for case in chosen], np.int64))
        examples = []
        for (name, _, change, *cells), row in zip(chosen, rows, strict=True):
            before, after = (f"({naming.of_cell(cell)})" for cell in cells)
            said = descriptions.of_change(change, self._system_of(name))
            if self._reprojected(name) and change.kind in _SHIFTS:
                said = f"{before} → {after}"
            elif change.kind == "moved" and change.shapes and len(change.shapes[1].vertices) == 1:
                said += f", to {naming.position(*change.shapes[1].bounds[:2])}"
            fields = {"row": str(row), "change": f"{_called(name)} {said}"}
            examples.append(Example(row.locator | {"column": name}, before, after, fields))
        total = sum(group.count for group in self.groups.values())
        return [Block("geometry", CELLS, "Geometry", total, tuple(examples), ("cells_changed",))]

    def diagnostics(self) -> list[Diagnostic]:
        types = (kind for table in self.tables for kind in table.types.values())
        stored = any(kind.startswith("geometry") for kind in types)
        remedy = stored and extras.remedy("geo", "Descriptions of its geometries")
        return [Diagnostic("suggestion", "binoc.extra_missing", remedy)] if remedy else []

    def _what(self, name: str, kind: str, group: GeometryGroup) -> str:
        if kind in descriptions.PLAIN:
            return descriptions.PLAIN[kind]
        if kind == "retyped":
            return "changed type"
        if kind == "reshaped":
            return f"reshaped{_vertices([group])}"
        lengths = self._lengths(name, group)
        if kind == "rounded":
            alike = group.distances and group.distances[1] < 10.0**-group.decimals
            said = f"rounded to {'' if alike else 'at most '}{group.decimals} decimals"
            without_examples = lengths and group.count > FEW_ROWS
            return f"{said}, by {descriptions.up_to(lengths[-1])}" if without_examples else said
        return f"moved by {' to '.join(lengths)}" if lengths else "moved"

    def _lengths(self, name: str, group: GeometryGroup) -> list[str]:
        """The least distance and, if it reads differently, the greatest."""
        if not (self.namer and group.distances):
            return []
        metres = group.metres if group.metres and group.in_degrees == group.count else (None, None)
        ends = zip(group.distances, metres, strict=True)
        return list(dict.fromkeys(descriptions.length(*end, self._system_of(name)) for end in ends))

    def _system(self, name: str, old: System | None, new: System | None) -> Iterator[Edit]:
        whose, params = (
            f"reference system{_of(name)}",
            {"from": old and str(old), "to": new and str(new)},
        )
        tags = words.tags("metadata-change", "schema-change")
        if not (old and new):
            if old or new:
                said = f"set to {new}" if new else f"removed (it was {old})"
                yield Edit("geometry.set_system", f"{whose} {said}", params, tags)
        elif self._reprojected(name):
            said = f"changed from {old} to {new}" if str(old) != str(new) else f"redefined ({new})"
            yield Edit("geometry.set_system", f"{whose} {said}", params, tags)
        elif not (old.code and new.code) and str(old) != str(new):
            said = f"the {whose} was given as {old}, and is now given as {new}"
            yield Edit("geometry.name_system", said, params, headline=False)

    def _reprojected(self, name: str) -> bool:
        """Whether the reference system is known to differ. Formats name one differently."""
        old, new = (layer.system for layer in self.layers.get(name, (Layer(), Layer())))
        if not (old and new):
            return False
        if old.code and new.code:
            return old.code != new.code
        if self._same_format:
            return old.definition != new.definition or old.name != new.name
        return bool(old.unit and new.unit and old.unit != new.unit)

    @property
    def _same_format(self) -> bool:
        return self.tables[0].format == self.tables[1].format

    def _system_of(self, name: str) -> System | None:
        """GeoJSON is in WGS 84 wherever it stands."""
        return self.layers[name][1].system if name in self.layers else WGS84


def _counted(count: int, column: str) -> str:
    where = "" if column.lower() in _USUAL_NAMES else f" in {words.quote(column)}"
    return words.count(count, "geometry", "geometries") + where


def _called(column: str) -> str:
    return "geometry" if column.lower() in _USUAL_NAMES else column


def _of(column: str) -> str:
    return "" if column.lower() in _USUAL_NAMES else f" of {words.quote(column)}"


def _vertices(groups: Sequence[GeometryGroup]) -> str:
    before, after = (sum(group.vertices[side] for group in groups) for side in (0, 1))
    counted = all(group.examples for group in groups)
    return f" ({before:,} → {after:,} vertices)" if counted and before != after else ""
