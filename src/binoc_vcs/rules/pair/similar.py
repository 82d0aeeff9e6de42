"""Pair files that were renamed and edited."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING
from zlib import crc32

from binoc_vcs.changeset import paths
from binoc_vcs.rules.images.names import is_image
from binoc_vcs.rules.pair.reading import batches, leaves, or_none, table_of
from binoc_vcs.sdk import Descriptor, Link, Node, View
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.items import chunks, listing

if TYPE_CHECKING:
    from binoc_vcs.tables.read.cells import Hashes

_GLANCE_CELLS = 200_000
"""Tables are first compared by this much of their top, and whole only if that finds nothing."""
_NEARLY_EQUAL = 0.8
_PIECE = 64
"""Bytes of a long line that are hashed together."""


class SimilarTable:
    """By cell values, so that column order, dialect and format do not matter."""

    descriptor = Descriptor(name="binoc.pair.tabular", emits=("binoc.pair.tabular",), waits=True)

    def pair(self, view: View) -> Iterator[Link]:
        if view.turn:
            return
        for whole in (False, True):
            sides = [{n: t for n in side if (t := table_of(n, view))} for side in leaves(view)]
            tables = sides[0] | sides[1]
            if all(sides) and (not whole or any(table.large for table in tables.values())):
                features = partial(_table_features, tables, whole)
                nodes = [list(side) for side in sides]
                yield from _links(self.descriptor, nodes, features, 0.3, view)
        yield from _converted(view, self.descriptor.name)


class SimilarBytes:
    descriptor = Descriptor(name="binoc.pair.fuzzy", emits=("binoc.pair.fuzzy",), waits=True)

    def pair(self, view: View) -> Iterator[Link]:
        if view.turn:
            return
        # An edit changes all the bytes of an image, so there is no point in opening any.
        sides = [
            [node for node in side if node.item.kind == "file" and not is_image(node.item.name)]
            for side in leaves(view)
        ]
        for link in _links(self.descriptor, sides, _byte_features, 0.5, view):
            # Two tables have been judged by their cells; a shared header must not overrule that.
            if not (table_of(link.left, view) and table_of(link.right, view)):
                yield link


def _links(
    rule: Descriptor,
    sides: Sequence[Sequence[Node]],
    features: Callable[[Node], Iterator[Hashes]],
    least: float,
    view: View,
) -> Iterator[Link]:
    if not all(sides):
        return
    from binoc_vcs.rules.pair import sketches

    def sketched(side: Sequence[Node]) -> dict[Node, Hashes]:
        every = {node: or_none(partial(sketches.sketch, features(node))) for node in side}
        return {
            node: sketch for node, sketch in every.items() if sketch is not None and len(sketch)
        }

    old, new = map(sketched, sides)
    series = cache(_series)
    for source, target in sketches.alike(old, new, least):
        # The files of a series, such as one for each day, are all somewhat alike.
        names = {_unnumbered(node.item.name) for node in (source, target)}
        in_series = len(names) == 1 and names <= series(view.parent(source), view.parent(target))
        if not in_series or sketches.likeness(old[source], new[target]) >= _NEARLY_EQUAL:
            yield Link(source, target, rule.name)


def _converted(view: View, evidence: str) -> Iterator[Link]:
    """A table that kept its name, but for the extension, and most of its column names."""
    named: dict[str, list[tuple[Node, set[str]]]] = {}
    for node in chain(*leaves(view)):
        if table := table_of(node, view):
            stem = paths.outermost(node.path).rpartition(".")[0]
            named.setdefault(stem, []).append((node, set(table.columns)))
    for stem, found in named.items():
        if stem and [node.side for node, _ in found] == ["from", "to"]:
            (old, ours), (new, theirs) = found
            renamed = paths.outermost(old.path) != paths.outermost(new.path)
            if renamed and 2 * len(ours & theirs) > min(len(ours), len(theirs)):
                yield Link(old, new, evidence)


def _series(old: Node | None, new: Node | None) -> set[str]:
    """The names, without their numbers, of the files that stay in a folder."""
    if not (old and new and old.path == new.path and old.item.kind == new.item.kind == "folder"):
        return set()
    return set(map(_unnumbered, listing(old.item).keys() & listing(new.item).keys()))


def _unnumbered(name: str) -> str:
    return re.sub(r"\d+", "#", name)


def _table_features(tables: dict[Node, Table], whole: bool, node: Node) -> Iterator[Hashes]:
    """Pairs of values that share a row. Single values would make any two tables of counts alike."""
    import numpy as np

    from binoc_vcs.tables import joins
    from binoc_vcs.tables.read.cells import ListCells

    seen = 0
    for rows in filter(None, batches(tables[node])):
        cells = ListCells.of(rows)
        # Sorted, so that the order of the columns is lost and blanks come first.
        grid = np.sort(cells.loose_hashes().T.astype(np.uint64), axis=0)
        if cells.width == 1:
            yield joins.scramble(grid[grid != 0])
        elif cells.width:
            gaps, high = range(1, min(cells.width, 4)), grid << np.uint64(32)
            pairs = [(high[:-gap] | grid[gap:])[grid[:-gap] != 0] for gap in gaps]
            yield joins.scramble(np.concatenate(pairs))
        seen += grid.size
        if seen > _GLANCE_CELLS and not whole and tables[node].large:
            return


def _byte_features(node: Node) -> Iterator[Hashes]:
    """Lines, long ones in pieces. In binary data, line ends fall as content dictates too."""
    import numpy as np

    from binoc_vcs.tables import joins

    for chunk in chunks(node.item):
        lines = filter(None, map(bytes.strip, chunk.splitlines()))
        pieces = (line[n : n + _PIECE] for line in lines for n in range(0, len(line), _PIECE))
        yield joins.scramble(np.fromiter(map(crc32, pieces), np.uint64))
