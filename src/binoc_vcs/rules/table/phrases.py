"""The edits of a table, each with its tags and its words. Every sentence is written here once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from binoc_vcs.sdk import Edit, words
from binoc_vcs.sdk.data.artifacts import NULL, Cell
from binoc_vcs.sdk.words import count, quote, series

Params = Mapping[str, Any]
_SPACES = {
    " ": "space",
    "\t": "tab",
    "\r": "carriage return",
    "\n": "line feed",
    "\xa0": "no-break space",
}
_MAX_CHARS = 80
_INCIDENTAL = frozenset(["before", "after", "at", "example"])
_ORDERS = {"dmy": "day first", "mdy": "month first"}


def value(cell: Cell) -> str:
    if cell is None or cell == NULL:
        return "missing" if cell is None else "null"
    return quote(cell, _MAX_CHARS) if cell else "blank"


def edit(verb: str, **params: Any) -> Edit:
    """A parameter that is None is left out, as values are when they may not be shown."""
    params = {name: given for name, given in sorted(params.items()) if given is not None}
    tags, phrase = _PATTERNS.get(verb) or _EDITS[verb]
    said, headline = phrase(params), verb not in _FINDINGS
    if verb in _PATTERNS:
        said = f"{count(params['cells'], 'cell')} in {_columns(params)} {said}{_example(params)}"
        headline = verb in _ALARMING
    return Edit(verb, said, params, words.tags(*tags.split()), headline=headline)


def gist(told: Edit) -> Edit:
    """An edit without the totals and examples that set one file apart from others like it."""
    if not ({*told.params} & _INCIDENTAL and (told.verb in _PATTERNS or told.verb in _EDITS)):
        return told
    return edit(told.verb, **{k: v for k, v in told.params.items() if k not in _INCIDENTAL})


def _columns(p: Params, limit: int = 4) -> str:
    names = p["columns"]
    return series(map(quote, names)) if len(names) <= limit else count(len(names), "column")


def _listed(items: list[str], what: str) -> str:
    subject = "column" if len(items) == 1 else count(len(items), "column")
    return f"{subject} {what}: {series(items, 8)}"


def _example(p: Params) -> str:
    if "at" in p:
        return f": {'; '.join(dict.fromkeys(p['at']))}"
    if "example" not in p:
        return ""
    old, new = words.focus(p["example"][0], p["example"][1], _MAX_CHARS)
    return f" (such as {value(old)} → {value(new)})"


def _be(p: Params) -> str:
    return "was" if p["cells"] == 1 else "were"


def _whitespace(p: Params) -> str:
    verb, _, rest = p.get("change", "").partition(" ")
    place, _, spaces = rest.partition(" ")
    if not verb:
        return "changed only in spacing"
    if spaces in _SPACES:
        return f"only {verb} a {place} {_SPACES[spaces]}"
    return f"only {verb} {place} whitespace"


def _rounded(p: Params) -> str:
    places = count(p["places"], "decimal place") if p["places"] else "whole numbers"
    return f"{_be(p)} rounded to " + (f"at most {places}" if p["varying"] else places)


def _dates(p: Params) -> str:
    assumed = f", reading the {_ORDERS[p['assumed']]}" if "assumed" in p else ""
    if "century_lost" in p:
        return f"changed to a date format without the century{assumed}"
    return f"changed only in date format{assumed}"


def _replaced(p: Params) -> str:
    if "values" not in p:
        return "changed from one value to one other"
    old, new = p["values"]
    old, new = words.focus(old, new, _MAX_CHARS) if old and new else (old, new)
    return f"changed from {value(old)} to {value(new)}"


def _affix(verb: str, place: str, p: Params) -> str:
    return f"{verb} the {place} {quote(p['text'])}" if "text" in p else f"{verb} one {place}"


def _overwritten(p: Params) -> str:
    return "changed from a number to " + (quote(p["text"]) if "text" in p else "one text")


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


def _cells(p: Params) -> str:
    said = f"{count(p['cells'], 'cell')} changed"
    if p["cells"] > 1:
        said += f" in {count(p['rows'], 'row')}{_shared(p)}"
    return f"{said}, in spelling only" if p["spelling_only"] else said


def _within_tolerance(p: Params) -> str:
    cells = count(p["count"], "more cell" if p["beside"] else "cell")
    return f"{cells} {'differs' if p['count'] == 1 else 'differ'} only within the tolerance"


def _column_count(p: Params) -> str:
    if p["beside_pattern"]:
        rows = count(p["cells"], "other row")
    else:
        rows = f"{p['cells']:,} of {count(p['rows'], 'row')}"
    said = f"{quote(p['column'])} changed in {rows}"
    if "exact" in p and p["up"] + p["down"] == p["cells"]:
        return f"{said}: {_scaled(p)}"
    return f"{said}: {_directions(p)}{_sizes(p)}" if "up" in p else said


def _scaled(p: Params) -> str:
    if p["exact"] and p.get("factor") == -1:
        return "each changed its sign"
    how, by = ("divided", p["divisor"]) if "divisor" in p else ("multiplied", p["factor"])
    return f"each {how} by {'' if p['exact'] else 'about '}{_number(by)}"


def _number(number: float) -> str:
    return f"{Decimal(str(number)).normalize():,f}"


def _directions(p: Params) -> str:
    ways = [way for way in ("up", "down") if p[way]]
    if len(ways) == 1 and p[ways[0]] == p["cells"]:
        return f"all {ways[0]}"
    return ", ".join(f"{p[way]:,} {way}" for way in ways)


def _sizes(p: Params) -> str:
    def size(number: float) -> str:
        text = _number(number) + ("%" if p["percent"] else "")
        return f"about {text}" if number >= 1e6 else text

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
    return f"{_columns(p)} no longer {tell} all rows apart ({count(p['count'], 'repeated value')})"


def _set_key(p: Params) -> str:
    old, new = (series(map(quote, p[side])) or "none" for side in ("from", "to"))
    return f"primary key changed from {old} to {new}"


def _header_repeated(p: Params) -> str:
    return "the header is repeated as " + ("a row" if p["rows"] == 1 else count(p["rows"], "row"))


def _reordered(what: str, p: Params) -> str:
    return f"{what} reordered" + (" (content unchanged)" if p["alone"] else "")


def _new_rows(p: Params, singular: str, plural: str) -> str:
    return f"{count(p['rows'], 'row')} {singular if p['rows'] == 1 else plural}"


_PATTERNS: dict[str, tuple[str, Callable[[Params], str]]] = {
    "tabular.cells_number_format": (
        "number-format-change",
        lambda p: "changed only in number format",
    ),
    "tabular.cells_date_format": ("date-format-change", _dates),
    "tabular.cells_rounded": ("value-rounded", _rounded),
    "tabular.cells_refined": ("", lambda p: "gained decimal places"),
    "tabular.cells_whitespace": ("cell-whitespace-change", _whitespace),
    "tabular.cells_case": ("cell-case-change", lambda p: "changed only in letter case"),
    "tabular.cells_accents": ("", lambda p: "changed only in how accents are encoded"),
    "tabular.cells_digits_lost": ("", lambda p: "lost digits to scientific notation"),
    "tabular.cells_noise": ("", lambda p: "changed only after the 14th digit"),
    "tabular.cells_replaced": ("value-replaced", _replaced),
    "tabular.cells_overwritten": ("value-replaced", _overwritten),
    "tabular.cells_filled": ("", lambda p: f"{_be(p)} filled in"),
    "tabular.cells_cleared": ("", lambda p: f"{_be(p)} cleared"),
    "tabular.cells_gained_prefix": ("", partial(_affix, "gained", "prefix")),
    "tabular.cells_lost_prefix": ("", partial(_affix, "lost", "prefix")),
    "tabular.cells_gained_suffix": ("", partial(_affix, "gained", "suffix")),
    "tabular.cells_lost_suffix": ("", partial(_affix, "lost", "suffix")),
    "tabular.cells_leading_zeros": ("leading-zeros-lost", lambda p: "lost leading zeros"),
    "tabular.cells_damaged": ("text-damaged", lambda p: "gained garbled characters"),
}
PATTERN_VERBS = tuple(_PATTERNS)
_ALARMING = ("tabular.cells_digits_lost", "tabular.cells_leading_zeros", "tabular.cells_damaged")
_FINDINGS = ("tabular.column_changed", "tabular.other_columns_changed")
_EDITS: dict[str, tuple[str, Callable[[Params], str]]] = {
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
        lambda p: _listed([f"{quote(c)} ({a} → {b})" for c, a, b in p["types"]], "changed type"),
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
        lambda p: f"column {_columns(p)} is now column {p['place'] + 1}",
    ),
    "tabular.reorder_columns": ("column-reorder", partial(_reordered, "columns")),
    "tabular.add_rows": ("row-addition", partial(_rows, "added")),
    "tabular.remove_rows": ("row-removal", partial(_rows, "removed")),
    "tabular.reorder_rows": ("row-reorder", partial(_reordered, "rows")),
    "tabular.edit_cells": ("cell-change", _cells),
    "tabular.cells_within_tolerance": ("", _within_tolerance),
    "tabular.column_changed": ("", _column_count),
    "tabular.other_columns_changed": (
        "",
        lambda p: (
            f"{count(p['cells'], 'more cell')} changed in {count(p['count'], 'other column')}"
        ),
    ),
    "tabular.row_correspondence_uncertain": (
        "row-correspondence-uncertain",
        lambda p: "rows could not be matched with confidence",
    ),
    "tabular.table_emptied": ("table-emptied row-removal", _emptied),
    "tabular.header_repeated": ("header-repeated", _header_repeated),
    "tabular.duplicate_rows": (
        "duplicate-rows",
        lambda p: _new_rows(p, "now duplicates another", "now duplicate others"),
    ),
    "tabular.ragged_rows": (
        "ragged-rows",
        lambda p: _new_rows(p, "now has", "now have") + " more or fewer cells than the header",
    ),
    "tabular.text_damaged": (
        "text-damaged",
        lambda p: f"{count(p['rows'], 'row')} came with garbled characters",
    ),
}
