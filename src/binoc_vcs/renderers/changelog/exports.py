"""Find the files that hold one table in several formats, and how their changes differ."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Changeset, DiffNode, has_error
from binoc_vcs.changeset.statements import Statement, statements
from binoc_vcs.frozen import frozen
from binoc_vcs.renderers.changelog import fields
from binoc_vcs.renderers.changelog.fields import FieldNews
from binoc_vcs.sdk import FACTS, ROWS, words

_OUTPUT_FOLDERS = frozenset(
    ["dist", "build", "export", "exports", "generated", "out", "output", "public"]
)
_EDITABLE_FIRST = ("csv", "tsv", "json", "jsonl", "yaml", "yml", "xlsx")
"""Of files that are otherwise alike, one in a format that people edit is taken for the source."""
_MAX_FAMILY = 12
"""More tables of one name than this are a series, such as one for each year."""
_VARIANT = re.compile(r"[-_][a-z]+$")
"""What follows the source's name in that of a variant, as in `countries-unescaped.json`."""
_MENDED = "tabular.fewer_ragged_rows"
"""Rows that now fit the header explain whatever else differs in an export, so they are named."""
_TOTAL = "tabular.edit_cells"
_COUNTS = (_TOTAL, "tabular.column_changed", "tabular.other_columns_changed", "tabular.busiest_row")
_COLUMN_VERBS = {"tabular.add_columns": "added", "tabular.remove_columns": "removed"}
_ROW_VERBS = ("tabular.add_rows", "tabular.remove_rows")


@frozen
class Export:
    """A file that holds the same table as its source, with what its change does not share."""

    node: DiffNode
    source: DiffNode
    own: Sequence[Statement] = ()
    own_fields: Sequence[FieldNews] = ()
    other_layout: bool = False
    """Whether it holds the values in another way, so that a line of counts says enough."""

    @property
    def differs(self) -> bool:
        return bool(self.own or self.own_fields)


def find(changeset: Changeset) -> list[Export]:
    by_name: dict[tuple[str, str], list[DiffNode]] = {}
    for node in changeset.root.told():
        if _size(node) and node.action in ("modify", "add", "remove"):
            by_name.setdefault((node.action, _VARIANT.sub("", _stem(node))), []).append(node)
    twins = [claim.params["paths"] for claim in changeset.claims if "example" in claim.params]
    found = []
    for nodes in by_name.values():
        rest = sorted(nodes, key=_likeliest_source) if len(nodes) <= _MAX_FAMILY else []
        while len(rest) > 1:
            source, *others = rest
            family = [node for node in others if _is_export(node, source)]
            rest = [node for node in others if not any(node is member for member in family)]
            same = {path for group in twins if source.path in group for path in group}
            found += [Export(n, source) if n.path in same else _compared(n, source) for n in family]
    return found


def without(changeset: Changeset, exports: Sequence[Export]) -> Changeset:
    """The changeset without the exports, and without the claims that speak of a family."""
    if not exports:
        return changeset
    gone = {id(export.node) for export in exports}
    freed = {node.path for export in exports for node in (export.node, export.source)}
    dissolved = [c for c in changeset.claims if not freed.isdisjoint(c.params.get("paths", ()))]
    freed.update(path for claim in dissolved for path in claim.params["paths"])

    def pruned(node: DiffNode) -> DiffNode | None:
        children = tuple(filter(None, map(pruned, node.children)))
        if id(node) in gone or (node.children and not children and not node.summary):
            return None
        details = {
            k: v for k, v in node.details.items() if k != "unclaimed" or node.path not in freed
        }
        return replace(node, children=children, details=details)

    claims = tuple(claim for claim in changeset.claims if claim not in dissolved)
    return replace(changeset, root=pruned(changeset.root) or changeset.root, claims=claims)


def _stem(node: DiffNode) -> str:
    """The name without its suffixes. A sheet with a stock name goes by that of its workbook."""
    name = paths.name(node.path).lower()
    if re.fullmatch(r"(sheet ?1|data)", name):
        name = paths.name(paths.outermost(node.path)).lower()
    return re.sub(r"(\.[a-z][a-z0-9]*)+$", "", name)


def _format(node: DiffNode) -> str:
    return paths.outermost(node.path).rpartition(".")[2].lower()


def _size(node: DiffNode) -> tuple[int, ...]:
    """The rows of each version, or nothing if this is no table that was read."""
    if has_error(node.diagnostics) or node.is_set:
        return ()
    if table := _table(node):
        return table["rows_before"], table["rows_after"]
    return (node.details["rows"],) if "rows" in node.details else ()


def _table(node: DiffNode) -> Mapping[str, Any]:
    tables = [*node.details.get("tables", {}).values()] or [node.details.get("table", {})]
    return tables[0] if len(tables) == 1 else {}


def _likeliest_source(node: DiffNode) -> tuple[bool, int, int, int, str]:
    folders, format = node.path.split("/")[:-1], _format(node)
    rank = _EDITABLE_FIRST.index(format) if format in _EDITABLE_FIRST else len(_EDITABLE_FIRST)
    built = not _OUTPUT_FOLDERS.isdisjoint(folders)
    return built, len(folders), len(_stem(node)), rank, node.path


def _is_export(node: DiffNode, source: DiffNode) -> bool:
    """It has the source's name and rows in another format or in an output folder, or its values."""
    if _stem(source) not in (_stem(node), _VARIANT.sub("", _stem(node))):
        return False
    if _lacks_examples(node) or _lacks_examples(source):
        return False
    built = _likeliest_source(node)[0] and not _likeliest_source(source)[0]
    converted = _format(node) != _format(source) and _stem(node) == _stem(source)
    if (built or converted) and _size(node)[-1] == _size(source)[-1]:
        return True
    ours, theirs = _known_changes(node), _known_changes(source)
    return (built or converted) and 2 * len(ours & theirs) > len(theirs)


def _lacks_examples(node: DiffNode) -> bool:
    """Whether only counts are known of its rows, which cannot show that two changes are one."""
    counts = (_table(node).get(f"rows_{deed}") for deed in ("added", "removed", "modified"))
    patterns = any("example" in s.params or "at" in s.params for s in statements(node))
    examples = any(block.examples for block in node.detail_blocks if block.kind != FACTS)
    return any(counts) and not (examples or patterns or fields.is_listed(node))


def _known_changes(node: DiffNode) -> set[object]:
    cells = {fields.identity(example) for field in fields.of(node) for example in field.examples}
    rows = (e for block in node.detail_blocks if block.kind == ROWS for e in block.examples)
    return cells | {(row.before, row.after) for row in rows}


def _compared(node: DiffNode, source: DiffNode) -> Export:
    if node.action != "modify":
        return Export(node, source, () if node.summary == source.summary else statements(node))
    shared = {said.text for said in statements(source)}
    if _rows(node) != _rows(source):
        shared -= {said.text for said in statements(source) if said.verb in _ROW_VERBS}
    own = [_own_columns(said, source) for said in statements(node) if said.text not in shared]
    ours, theirs = fields.of(node), fields.of(source)
    own_fields = list(filter(None, (field.beyond(theirs) for field in ours)))
    if 2 * len(own_fields) >= len(ours) and not _same_columns(node, source):
        mended = [replace(said, headline=True) for said in own if said.verb == _MENDED]
        headline = [said for said in own if said.headline] or _total(node, own_fields)
        return Export(node, source, [*mended, *headline], other_layout=True)
    # The fields say what differs, and counts would tell the rest again.
    own = [said for said in own if said.verb not in _COUNTS]
    return Export(node, source, [*own, *_lacking(node, source)], own_fields)


def _total(node: DiffNode, own_fields: Sequence[FieldNews]) -> list[Statement]:
    """The count of changed values, where it equals the source's though the values do not."""
    return [said for said in statements(node) if said.verb == _TOTAL and own_fields]


def _own_columns(said: Statement, source: DiffNode) -> Statement:
    """Of the columns that came or went, only those that did not in the source."""
    if not (deed := _COLUMN_VERBS.get(said.verb)):
        return said
    own = [name for name in said.params["columns"] if name not in _table(source)[f"columns_{deed}"]]
    if len(own) in (0, len(said.params["columns"])):
        return said
    names = words.series(map(words.quote, own))
    return replace(said, text=f"{words.count(len(own), 'more column')} {deed}: {names}")


def _same_columns(node: DiffNode, source: DiffNode) -> bool:
    """Whether the changed values of both lie in cells of their own, or else are nested in both."""
    nested = ["fields" in each.details for each in (node, source)]
    return "table" in node.details and nested[0] == nested[1]


def _rows(node: DiffNode) -> list[object]:
    """Which rows came and went, as far as the examples tell."""
    return [
        (block.id, [row.locator.get("key") or row.locator.get("row") for row in block.examples])
        for block in node.detail_blocks
        if block.kind == ROWS
    ]


def _lacking(node: DiffNode, source: DiffNode) -> Iterator[Statement]:
    """What changed in the source and not in the export."""
    ours, theirs = _table(node), _table(source)
    touched = {name.partition(".")[0].removeprefix("@") for name in _touched(ours)}
    if columns := [name for name in _touched(theirs) if name.partition(".")[0] not in touched]:
        yield Statement(f"no change in {words.series(map(words.quote, columns))}")
    for action in ("added", "removed"):
        if theirs[f"rows_{action}"] and not ours[f"rows_{action}"]:
            yield Statement(f"no row {action}")


def _touched(table: Mapping[str, Any]) -> list[str]:
    renamed = [name for pair in dict(table["columns_renamed"]).items() for name in pair]
    names = *table["columns_added"], *table["columns_removed"], *renamed, *table["cells_by_column"]
    return list(dict.fromkeys(names))
