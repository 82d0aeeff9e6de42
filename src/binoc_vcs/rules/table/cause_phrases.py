"""The sentences that tell changes by their cause, and those about nested fields and lists."""

from __future__ import annotations

from functools import partial

from binoc_vcs.rules.table import phrase_parts as parts
from binoc_vcs.rules.table.phrase_parts import Params, Phrases, columns, number, value
from binoc_vcs.sdk.words import count, quote, series

_MAX_SPREAD = 3
"""The room for the names of a wide table's columns."""
_MAX_PATHS = 8
"""The nested fields that one sentence names."""


def _in_rows(p: Params) -> str:
    stayed = " that stayed" if p.get("beside_added") and p.get("of") == p["rows"] > 1 else ""
    return f"in {parts.share(p['rows'], p.get('of'))}{stayed}{parts.where(p)}"


def _be(p: Params) -> str:
    return "was" if len(p["columns"]) == 1 else "were"


def _swapped(p: Params) -> str:
    if p.get("header"):
        return f"{columns(p['columns'])} exchanged their names in the header, but not their values"
    if "to" in p:
        return f"values moved from {quote(p['from'])} to {quote(p['to'])} {_in_rows(p)}"
    return f"{columns(p['columns'])} exchanged their values {_in_rows(p)}"


def _slid(p: Params) -> str:
    first, last = quote(p["columns"][0]), quote(p["columns"][-1])
    distance = "one column" if abs(p["offset"]) == 1 else count(abs(p["offset"]), "column")
    span = f"{first} and {last}" if len(p["columns"]) == 2 else f"{first} to {last}"
    lost = f", overwriting {columns(p['lost'])}," if p.get("lost") else ""
    way = "right" if p["offset"] > 0 else "left"
    return f"the values of {span} slid {distance} to the {way}{lost} {_in_rows(p)}"


def _rescaled(p: Params) -> str:
    extent = _in_rows(p) if "rows" in p else f"in {count(p['cells'], 'cell')}"
    if p.get("factor") == -1 and p["exact"]:
        return f"{columns(p['columns'])} changed sign {extent}"
    how, by = ("divided", p["divisor"]) if "divisor" in p else ("multiplied", p.get("factor"))
    amount = "one factor" if by is None else f"{'' if p['exact'] else 'about '}{number(by)}"
    return f"{columns(p['columns'])} {_be(p)} {how} by {amount} {extent}"


def _columns_cleared(p: Params) -> str:
    return f"{columns(p['columns'])} {_be(p)} cleared: all {p['cells']:,} values are gone"


def _row_cleared(p: Params) -> str:
    [name] = p.get("at", ["1 row"])
    subject = f"the row {name}" if name[0].islower() and not name.startswith("row ") else name
    lost = f"{count(len(p['columns']), 'column')}: {parts.some_columns(p['columns'])}"
    return f"{subject} lost its values in {lost}"


def _noise(p: Params) -> str:
    if "relative" in p:
        bound = f"{number(p['relative'], rounded_up=True)} of the value"
    else:
        bound = number(p["absolute"], rounded_up=True)
    subject = count(p["cells"], "value" if p.get("nested") else "cell")
    return f"{subject} in {columns(p['columns'])} moved only by float noise (at most {bound})"


def _split(p: Params) -> str:
    whole, pieces = quote(p["whole"]), series(map(quote, p["parts"]))
    said = (
        f"{pieces} were joined into {whole}" if p["joined"] else f"{whole} was split into {pieces}"
    )
    return said if p["rows"] == p["of"] else f"{said} in {p['rows']:,} of {p['of']:,} rows"


def _fields(what: str, p: Params) -> str:
    paths = p["paths"]
    rows = parts.share(p["rows"], p["rows"] if p.get("all") else None)
    each = " each" if len(paths) > 1 and not p.get("all") and not p.get("at") else ""
    named = f" ({parts.rows(p['at'])})" if p.get("at") else ""
    null = ", always null" if p.get("null") else ""
    subject = "field" if len(paths) == 1 else "fields"
    return f"{subject} {what} {rows}{each}{named}: {series(paths, _MAX_PATHS)}{null}"


def _items(what: str, p: Params) -> str:
    subject = value(p["item"]) if "item" in p else count(p["count"], "item")
    return f"{subject} {what} {quote(p['path'])} in {count(p['rows'], 'row')}{parts.where(p)}"


def _new_categories(p: Params) -> str:
    if "values" not in p:
        return f"{quote(p['column'])} has {count(p['count'], 'new value')}"
    each = (f"{value(cell)} ({count(rows, 'row')})" for cell, rows in p["values"])
    return f"{quote(p['column'])}: new {'value' if p['count'] == 1 else 'values'} {series(each)}"


def _rekeyed(p: Params) -> str:
    if p["count"] == 1:
        said = "a removed and an added row are probably one row under a new key"
    else:
        said = f"{p['count']:,} removed rows are probably among the added ones, under new keys"
    pairs = [f"{old} → {new}" for old, new in p.get("keys", ())]
    if not pairs:
        return said
    return said + parts.where({"at": pairs} if len(pairs) == p["count"] else {"such_as": pairs[0]})


def _unchanged(p: Params) -> str:
    return " (values unchanged)" if p["alone"] else ""


def _pivot(p: Params) -> str:
    spread = count(p["count"], "column")
    if "columns" in p:
        spread += f", {series(map(quote, p['columns']), _MAX_SPREAD)}{',' * (not p['wide'])}"
    long = f"{quote(p['names'])} and {quote(p['values'])}"
    if p["wide"]:
        return f"pivoted from long to wide: {long} became {spread}{_unchanged(p)}"
    return f"pivoted from wide to long: {spread} became {long}{_unchanged(p)}"


def _regroup(p: Params) -> str:
    def grouped(names: list[str]) -> str:
        own = [name for name in names if not name.startswith("(")]
        return f"grouped by {columns(own)}" if own else "grouped by name"

    old, new = (
        grouped(p[side]) if p["lists"][n] else "flat" for n, side in enumerate(("from", "to"))
    )
    return f"{count(p['count'], 'record')} that were {old} are now {new}{_unchanged(p)}"


def _nest(p: Params) -> str:
    def moved(holder: str, names: list[str]) -> str:
        if p["flattened"]:
            return f"{quote(holder)} was flattened into {columns(names)}"
        return f"{columns(names)} {'was' if len(names) == 1 else 'were'} nested in {quote(holder)}"

    return ", ".join(moved(*entry) for entry in p["objects"].items()) + _unchanged(p)


def _keyed(p: Params) -> str:
    shapes = "a list", "an object that names them" + (f" by {quote(p['by'])}" if "by" in p else "")
    return f"the records moved from {shapes[not p['keyed']]} to {shapes[p['keyed']]}"


PHRASES: Phrases = {
    "tabular.pivot": ("reshaped schema-change", _pivot),
    "tabular.regroup": ("reshaped schema-change", _regroup),
    "tabular.nest": ("reshaped schema-change", _nest),
    "tabular.key_records": ("reshaped", _keyed),
    "tabular.values_swapped": ("values-swapped cell-change", _swapped),
    "tabular.values_slid": ("values-swapped cell-change", _slid),
    "tabular.values_rescaled": ("values-rescaled cell-change", _rescaled),
    "tabular.values_renumbered": (
        "cell-change",
        lambda p: f"{columns(p['columns'])} was renumbered {_in_rows(p)}",
    ),
    "tabular.values_noise": ("cell-change", _noise),
    "tabular.clear_columns": ("column-cleared cell-change", _columns_cleared),
    "tabular.clear_row": ("cell-change", _row_cleared),
    "tabular.split_column": ("schema-change", _split),
    "tabular.add_fields": ("cell-change", partial(_fields, "added to")),
    "tabular.remove_fields": ("cell-change", partial(_fields, "removed from")),
    "tabular.rename_fields": ("cell-change", partial(_fields, "renamed in")),
    "tabular.add_items": ("cell-change", partial(_items, "added to")),
    "tabular.remove_items": ("cell-change", partial(_items, "removed from")),
    "tabular.reorder_items": (
        "cell-change",
        lambda p: f"{quote(p['path'])} was reordered in {count(p['rows'], 'row')}",
    ),
    "tabular.new_categories": ("", _new_categories),
    "tabular.renumber_key": (
        "key-change",
        lambda p: (
            f"the key {columns(p['columns'])} was probably renumbered, as {p['count']:,} rows "
            "have the same values under another one"
        ),
    ),
    "tabular.rekey_rows": ("key-change", _rekeyed),
}
