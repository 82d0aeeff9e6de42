"""The edits that tell changed cells by their cause."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.sdk import Edit, words
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.analyse.causes.cause import Cause
from binoc_vcs.tables.analyse.causes.moves import Moved
from binoc_vcs.tables.analyse.causes.splits import ColumnSplit
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.patterns import FEW_ROWS


def edits(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    """Without `examples`, no value is quoted and no row named."""
    alike: dict[object, list[Cause]] = {}
    for cause in facts.modified.causes:
        alike.setdefault(_kinship(cause), []).append(cause)
    for causes in alike.values():
        cause, columns = causes[0], [name for each in causes for name in each.cells]
        cells = sum(each.cells.total() for each in causes)
        extent = _extent(cause, facts, examples)
        if isinstance(cause, Moved):
            yield _moved(cause, facts, extent)
        elif isinstance(cause, ColumnSplit):
            yield _split(cause)
        elif cause.name == "rescaled":
            params = cause.params if examples else {"exact": True}
            once = len(causes) == 1 and cause.rows == cells
            yield edit(
                "tabular.values_rescaled",
                columns=columns,
                cells=cells,
                **params,
                **(extent if once else {}),
            )
        elif cause.name == "renumbered":
            yield edit("tabular.values_renumbered", columns=columns, **extent)
        elif cause.name == "columns-cleared":
            yield edit("tabular.clear_columns", columns=columns, cells=cells)
        elif cause.name == "row-cleared":
            name = examples and examples.edited(cause.first_rows)
            yield edit("tabular.clear_row", columns=list(dict.fromkeys(columns)), at=name)
        else:
            nested = any(name not in facts.modified.by_column for name in columns) or None
            yield edit(
                "tabular.values_noise",
                columns=columns,
                cells=cells,
                nested=nested,
                **_bound(causes),
            )


def explains_column_order(facts: TableFacts) -> bool:
    """Whether the only columns that moved are those whose names were exchanged in the header."""
    alignment = facts.alignment
    moved = {
        name
        for name, (i, j) in zip(alignment.shared_names, alignment.columns.items(), strict=True)
        if i != j
    }
    causes = (c for c in facts.modified.causes if isinstance(c, Moved) and _only_header(c, facts))
    return moved == {name for cause in causes for name in cause.move.targets}


def split_columns(facts: TableFacts, side: int) -> set[int]:
    """The columns of one side that a split or a join accounts for."""
    splits = (cause for cause in facts.modified.causes if isinstance(cause, ColumnSplit))
    return {n for split in splits for n in ([split.whole] if split.side == side else split.parts)}


def _kinship(cause: Cause) -> object:
    """Causes of one kinship are told in one sentence."""
    if cause.name == "rescaled":
        return cause.name, *cause.params.items()
    return cause.name if cause.name in ("noise", "columns-cleared") else cause


def _extent(cause: Cause, facts: TableFacts, examples: Examples | None) -> dict[str, Any]:
    matched = facts.sides[0].count - facts.removed.count
    few = examples and cause.rows <= FEW_ROWS and cause.rows < matched
    return {
        "rows": cause.rows,
        "of": None if few or facts.sides[1].table.partial else matched,
        "beside_added": bool(facts.added.count) or None,
        "at": examples.edited(cause.first_rows) if examples and few else None,
    }


def _moved(cause: Moved, facts: TableFacts, extent: dict[str, Any]) -> Edit:
    sources, targets, offset = cause.move
    if offset:
        lost = [name for name in targets if name in cause.lost]
        return edit(
            "tabular.values_slid", columns=list(sources), offset=offset, lost=lost, **extent
        )
    if _only_header(cause, facts):
        told = edit("tabular.values_swapped", columns=list(targets), header=True)
        return replace(told, tags=told.tags | words.tags("column-reorder"))
    one_way = {}
    if len(targets) == 2 and len(cause.filled) == 1:
        [source] = cause.filled
        one_way = {"from": source, "to": targets[sources.index(source)]}
    return edit("tabular.values_swapped", columns=list(targets), **one_way, **extent)


def _only_header(cause: Moved, facts: TableFacts) -> bool:
    """Whether each value is where it was in the file, and the names above them took turns."""
    alignment, (sources, targets, offset) = facts.alignment, cause.move
    old, new = (dict(zip(alignment.shared_names, alignment.places(n), strict=True)) for n in (0, 1))
    in_place = all(s in old and old[s] == new.get(t) for s, t in zip(sources, targets, strict=True))
    whole = all(facts.modified.by_column.get(name) == cause.cells[name] for name in targets)
    return (
        not offset
        and in_place
        and whole
        and facts.columns_reordered
        and cause.rows >= facts.modified.count
        and _all_rows(cause, facts)
    )


def _all_rows(cause: Cause, facts: TableFacts) -> bool:
    return cause.rows == facts.sides[0].count - facts.removed.count


def _split(split: ColumnSplit) -> Edit:
    told = edit(
        "tabular.split_column",
        **split.params,
        joined=bool(split.side),
        rows=split.fitting,
        of=split.filled,
    )
    whole, parts = ("column-removal", "column-addition")[:: -1 if split.side else 1]
    tags = [parts, *[whole] * (split.kept is None), *["cell-change"] * bool(split.rows)]
    return replace(told, tags=told.tags | words.tags(*tags))


def _bound(causes: Sequence[Cause]) -> dict[str, float]:
    """The relative bound if that is small, which it is not where numbers near zero moved."""
    absolute, relative = (max(c.params[name] for c in causes) for name in ("absolute", "relative"))
    return {"relative": relative} if relative <= parameters.NOISE else {"absolute": absolute}
