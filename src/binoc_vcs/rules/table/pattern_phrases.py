"""The sentences about cells that all changed in one way."""

from __future__ import annotations

from functools import partial

from binoc_vcs.rules.table import phrase_parts as parts
from binoc_vcs.rules.table.phrase_parts import MAX_CHARS, Params, Phrases, value
from binoc_vcs.sdk import words
from binoc_vcs.sdk.words import count, quote

ALARMING = ("tabular.cells_digits_lost", "tabular.cells_leading_zeros", "tabular.cells_damaged")
"""The patterns that belong in the headline."""
_SPACES = {
    " ": "space",
    "\t": "tab",
    "\r": "carriage return",
    "\n": "line feed",
    "\xa0": "no-break space",
}
_ORDERS = {"dmy": "day first", "mdy": "month first"}


def sentence(p: Params, predicate: str) -> str:
    noun, holder = ("value", "field") if p.get("nested") else ("cell", "column")
    subject = f"{count(p['cells'], noun)} in {parts.columns(p['columns'], holder)}"
    named = f", in {parts.rows(p['at'])}" if p.get("at") else ""
    row = f" in {p['such_as']}" if "such_as" in p else ""
    if "example" not in p:
        return f"{subject} {predicate}{named or (row and f', for example{row}')}"
    old, new = words.focus_given(p["example"][0], p["example"][1], MAX_CHARS)
    example = f"{'' if p['cells'] == 1 else 'such as '}{value(old)} → {value(new)}{row}"
    return f"{subject} {predicate} ({example}){named}"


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


def _zone(p: Params) -> str:
    instants = "its instant" if p["cells"] == 1 else "their instants"
    return f"kept {instants} and changed only in time zone"


def _shifted(p: Params) -> str:
    hours = abs(p["minutes"]) / 60
    length = "1 hour" if hours == 1 else f"{hours:g} hours"
    return f"moved {length} {'later' if p['minutes'] > 0 else 'earlier'}"


def _replaced(p: Params) -> str:
    if "values" not in p:
        return "changed from one value to one other"
    old, new = p["values"]
    old, new = words.focus(old, new, MAX_CHARS) if old and new else (old, new)
    return f"changed from {value(old)} to {value(new)}"


def _affix(verb: str, place: str, p: Params) -> str:
    return f"{verb} the {place} {quote(p['text'])}" if "text" in p else f"{verb} one {place}"


def _overwritten(p: Params) -> str:
    return "changed from a number to " + (quote(p["text"]) if "text" in p else "one text")


PHRASES: Phrases = {
    "tabular.cells_number_format": (
        "number-format-change",
        lambda p: "changed only in number format",
    ),
    "tabular.cells_date_format": ("date-format-change", _dates),
    "tabular.cells_time_zone": ("date-format-change", _zone),
    "tabular.cells_shifted": ("", _shifted),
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
    "tabular.cells_listed": ("", lambda p: "became lists"),
    "tabular.cells_unlisted": ("", lambda p: "ceased to be lists"),
    "tabular.cells_encoded": ("", lambda p: "changed from text to the same text as bytes"),
    "tabular.cells_decoded": ("", lambda p: "changed from bytes to the text that they spell"),
    "tabular.cells_quoted": ("", lambda p: "were put in quotes"),
    "tabular.cells_unquoted": ("", lambda p: "lost their quotes"),
    "tabular.cells_gained_prefix": ("", partial(_affix, "gained", "prefix")),
    "tabular.cells_lost_prefix": ("", partial(_affix, "lost", "prefix")),
    "tabular.cells_gained_suffix": ("", partial(_affix, "gained", "suffix")),
    "tabular.cells_lost_suffix": ("", partial(_affix, "lost", "suffix")),
    "tabular.cells_leading_zeros": ("leading-zeros-lost", lambda p: "lost leading zeros"),
    "tabular.cells_damaged": ("text-damaged", lambda p: "gained garbled characters"),
}
