"""The edits of a table, each with its tags and its words. Every sentence is written once.

Those about patterns and about causes have a file each, and are gathered here.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Any

from binoc_vcs.rules.table import cause_phrases, pattern_phrases
from binoc_vcs.rules.table.phrase_parts import Params, Phrases, columns, number, value, where
from binoc_vcs.sdk import Edit, words
from binoc_vcs.sdk.words import count, quote, series

_INCIDENTAL = frozenset(["before", "after", "at", "such_as", "example", "keys"])
"""The parameters that set one file apart from others with the same change."""
_IN_LIST = "document.records_changed"
_MAX_LISTED = 8
"""The columns that a sentence lists as added, removed or renamed."""
_MAX_TYPE_CHARS = 48
"""A longer type, such as that of a struct, shows the part that differs."""
_INEXACT = 1e6
"""A size from this on has lost digits to rounding."""


def edit(verb: str, **params: Any) -> Edit:
    """A parameter that is None is left out, as values are when they may not be shown."""
    params = {name: given for name, given in sorted(params.items()) if given is not None}
    tags, phrase = _PATTERNS.get(verb) or _EDITS[verb]
    said, headline = phrase(params), verb not in _FINDINGS
    if verb in _PATTERNS:
        said, headline = pattern_phrases.sentence(params, said), verb in pattern_phrases.ALARMING
    return Edit(verb, said, params, words.tags(*tags.split()), headline=headline)


def in_list(name: str, edits: Sequence[Edit]) -> Edit:
    """Some edits of one list in a document, as one. All or none of them are in the headline."""
    params = {"edits": [{"params": dict(e.params), "verb": e.verb} for e in edits], "list": name}
    summary = f"in {name}: {', '.join(each.summary for each in edits)}"
    tags = frozenset[str]().union(*(each.tags for each in edits))
    return Edit(_IN_LIST, summary, params, tags, edits[0].headline)


def gist(told: Edit) -> Edit:
    """An edit without the totals and examples that set one file apart from others like it."""
    if told.verb == _IN_LIST and all(e["verb"] in _PATTERNS | _EDITS for e in told.params["edits"]):
        inner = [gist(edit(each["verb"], **each["params"])) for each in told.params["edits"]]
        return replace(in_list(told.params["list"], inner), tags=told.tags, headline=told.headline)
    if _INCIDENTAL.isdisjoint(told.params) or not (told.verb in _PATTERNS or told.verb in _EDITS):
        return told
    general = edit(told.verb, **{k: v for k, v in told.params.items() if k not in _INCIDENTAL})
    return replace(general, headline=told.headline)


def _listed(items: list[str], what: str) -> str:
    subject = "column" if len(items) == 1 else count(len(items), "column")
    return f"{subject} {what}: {series(items, _MAX_LISTED)}"


def _retyped(column: str, old: str, new: str) -> str:
    old, new = words.focus(old, new, _MAX_TYPE_CHARS)
    return f"{quote(column)} ({old} → {new})"


def _rows(what: str, p: Params) -> str:
    return f"{count(p['count'], 'row')} {what}{_in_common(p)}{_totals(p)}"


def _in_common(p: Params) -> str:
    if copies := p.get("copies"):
        twins = "a duplicate" if copies == 1 else "duplicates"
        if copies < p["count"]:
            return f", {copies:,} of them {twins}"
        return f", {twins}" if copies == 1 else f", all {twins}"
    return ", all blank" if p.get("blank") else _shared(p)


def _totals(p: Params) -> str:
    """The number of rows in each version. It follows the last edit about rows that came or went."""
    if "before" not in p:
        return ""
    same = p["before"] == p["after"]
    return f" (still {p['after']:,})" if same else f" ({p['before']:,} → {p['after']:,})"


def _shared(p: Params) -> str:
    shared = [f"{words.visible(name)} {value(cell)}" for name, cell in p.get("shared", {}).items()]
    return f", all with {series(shared)}" if shared else ""


def _merged(p: Params) -> str:
    keys = "one key" if p["into"] == 1 else "repeated keys"
    return f"{p['count']:,} rows with {keys} became {p['into']:,}{_totals(p)}"


def _cells(p: Params) -> str:
    noun = f"{'other ' * ('beside_cause' in p)}{'value' if 'nested' in p else 'cell'}"
    said = f"{count(p['cells'], noun)} {p.get('action', 'changed')}"
    if p["cells"] > 1:
        said += f" in {count(p['rows'], 'row')}{_shared(p)}"
    return (f"{said}, in spelling only" if p["spelling_only"] else said) + where(p)


def _within_tolerance(p: Params) -> str:
    cells = count(p["count"], "more cell" if p["beside"] else "cell")
    return f"{cells} {'differs' if p['count'] == 1 else 'differ'} only within the tolerance"


def _column_count(p: Params) -> str:
    other = "other " * p["beside_pattern"]
    if "rows" not in p:
        extent = count(p["cells"], f"{other}place")
    else:
        extent = (
            count(p["cells"], "other row")
            if other
            else f"{p['cells']:,} of {count(p['rows'], 'row')}"
        )
    said = f"{quote(p['column'])} changed in {extent}"
    return f"{said}: {_directions(p)}{_sizes(p)}" if "up" in p else said


def _other_columns(p: Params) -> str:
    cell, column = ("more value", "other field") if "nested" in p else ("more cell", "other column")
    return f"{count(p['cells'], cell)} changed in {count(p['count'], column)}"


def _directions(p: Params) -> str:
    ways = [way for way in ("up", "down") if p[way]]
    if len(ways) == 1 and p[ways[0]] == p["cells"]:
        return f"all {ways[0]}"
    return ", ".join(f"{p[way]:,} {way}" for way in ways)


def _sizes(p: Params) -> str:
    def size(amount: float) -> str:
        text = number(amount) + ("%" if p["percent"] else "")
        return f"about {text}" if amount >= _INEXACT else text

    if "typical" not in p:
        return ""
    if p["smallest"] == p["largest"]:
        return f", each by {size(p['largest'])}"
    return f"; typically by {size(p['typical'])}, at most by {size(p['largest'])}"


def _emptied(p: Params) -> str:
    rows = "its only row" if p["count"] == 1 else f"all {p['count']:,} rows"
    return f"table emptied: {rows} removed"


def _key_repeats(p: Params) -> str:
    tell = "tells" if len(p["columns"]) == 1 else "tell"
    repeats = count(p["count"], "repeated value") + where(p)
    return f"{columns(p['columns'])} no longer {tell} all rows apart ({repeats})"


def _set_key(p: Params) -> str:
    old, new = (series(map(quote, p[side])) or "none" for side in ("from", "to"))
    return f"primary key changed from {old} to {new}"


def _header_repeated(p: Params) -> str:
    if p["rows"] == 1 and "at" in p:
        return f"the header is repeated as {p['at'][0]}"
    rows = "a row" if p["rows"] == 1 else count(p["rows"], "row")
    return f"the header is repeated as {rows}{where(p)}"


def _reordered(what: str, p: Params) -> str:
    return f"{what} reordered" + (" (content unchanged)" if p["alone"] else "")


def _new_rows(p: Params, singular: str, plural: str) -> str:
    return f"{count(p['rows'], 'row')} {singular if p['rows'] == 1 else plural}"


_PATTERNS = pattern_phrases.PHRASES
PATTERN_VERBS = tuple(_PATTERNS)
_FINDINGS = (
    "tabular.column_changed",
    "tabular.other_columns_changed",
    "tabular.other_fields_changed",
    "tabular.busiest_row",
    "tabular.new_categories",
    "tabular.rekey_rows",
    "tabular.fewer_ragged_rows",
)
"""The edits that stand beneath the headline."""
_EDITS: Phrases = cause_phrases.PHRASES | {
    "tabular.add_columns": (
        "column-addition schema-change",
        lambda p: _listed(list(map(quote, p["columns"])), "added"),
    ),
    "tabular.remove_columns": (
        "column-removal schema-change",
        lambda p: _listed(list(map(quote, p["columns"])), "removed"),
    ),
    "tabular.rename_columns": (
        "column-rename schema-change",
        lambda p: _listed([f"{quote(a)} → {quote(b)}" for a, b in p["renames"]], "renamed"),
    ),
    "tabular.retype_columns": (
        "column-type-change schema-change",
        lambda p: _listed(list(starmap(_retyped, p["types"])), "changed type"),
    ),
    "tabular.add_header": ("column-rename schema-change", lambda p: "header row added"),
    "tabular.remove_header": ("column-rename schema-change", lambda p: "header row removed"),
    "tabular.edit_first_row": (
        "column-rename schema-change",
        lambda p: f"{count(p['count'], 'cell')} changed in the first row, which may be the header",
    ),
    "tabular.key_repeats": ("", _key_repeats),
    "tabular.keys_lost_zeros": (
        "leading-zeros-lost",
        lambda p: f"the key of {count(p['rows'], 'row')} lost leading zeros",
    ),
    "tabular.set_key": ("schema-change", _set_key),
    "tabular.move_column": (
        "column-reorder",
        lambda p: f"column {columns(p['columns'])} is now column {p['place'] + 1}",
    ),
    "tabular.reorder_columns": ("column-reorder", partial(_reordered, "columns")),
    "tabular.add_rows": ("row-addition", partial(_rows, "added")),
    "tabular.remove_rows": ("row-removal", partial(_rows, "removed")),
    "tabular.merge_rows": ("row-removal", _merged),
    "tabular.reorder_rows": ("row-reorder", partial(_reordered, "rows")),
    "tabular.edit_cells": ("cell-change", _cells),
    "tabular.cells_within_tolerance": ("", _within_tolerance),
    "tabular.column_changed": ("", _column_count),
    "tabular.other_columns_changed": ("", _other_columns),
    "tabular.other_fields_changed": (
        "",
        lambda p: f"{count(p['count'], 'more nested field')} came, went or changed",
    ),
    "tabular.busiest_row": (
        "",
        lambda p: f"{p['count']:,} of the changes are in one row{where(p)}",
    ),
    "tabular.row_correspondence_uncertain": (
        "row-correspondence-uncertain",
        lambda p: "rows could not be matched with confidence",
    ),
    "tabular.table_emptied": ("table-emptied row-removal", _emptied),
    "tabular.header_repeated": ("header-repeated", _header_repeated),
    "tabular.duplicate_rows": (
        "duplicate-rows",
        lambda p: _new_rows(p, "now duplicates another", "now duplicate others") + where(p),
    ),
    "tabular.ragged_rows": (
        "ragged-rows",
        lambda p: (
            f"{_new_rows(p, 'now has', 'now have')} more or fewer cells than the header{where(p)}"
        ),
    ),
    "tabular.fewer_ragged_rows": (
        "",
        lambda p: (
            f"rows with more or fewer cells than the header went from {p['from']:,} to {p['to']:,}"
        ),
    ),
    "tabular.text_damaged": (
        "text-damaged",
        lambda p: f"{count(p['rows'], 'row')} came with garbled characters{where(p)}",
    ),
}
