"""Recognise digits that stand for things, and so allow no arithmetic: ids, versions, lists."""

from __future__ import annotations

import re
from collections.abc import Sequence

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.read import roles, values

_NUMBERING = re.compile(
    r"version|ver|revision|release|firmware|edition|section|subsection|chapter|paragraph|clause|icd"
)
_CODED = re.compile(r"phone|telephone|telefon|tel|fax|dial|postal|plz|naics|sic|nace|isco")
"""Words for codes that many rows may share, and that are therefore not called ids."""
_grouped = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}").fullmatch
_has_fraction = re.compile(r"\d\.0*[1-9]").search
_release = re.compile(r"\d{1,2}\.(0|[1-9]\d?)((?:\.\d{1,2})?)").fullmatch
"""A version, with its minor number and any third part. Unlike a fraction, none reads 1.05."""


def is_numbering(name: str) -> bool:
    return bool(_NUMBERING.fullmatch(roles.words_of(name)[-1]))


def has_dotted_codes(name: str, cells: Sequence[Cell]) -> bool:
    """Whether a column holds the likes of version 1.10, and not just ids that became floats."""
    texts = values.filled(cells)
    if is_numbering(name) or roles.is_called_id(roles.words_of(name)[-1]):
        return any(map(_has_fraction, texts))
    return roles.most(_release, texts) and any(found and found[2] for found in map(_release, texts))


def may_be_versions(sides: Sequence[Sequence[Cell]]) -> bool:
    """Whether the zero of 1.10 may mean something, as no side pads its numbers to one length."""
    found = [list(map(_release, values.filled(cells))) for cells in sides]
    minors = [[version[1] for version in side if version] for side in found]
    tens = [side for side in minors if any(len(m) > 1 and m.endswith("0") for m in side)]
    padded = any(min(map(len, side)) > 1 for side in tens)
    return bool(tens) and not padded and all(map(all, found))


def holds_codes(name: str, cells: Sequence[Cell]) -> bool:
    """Whether a column's digits stand for things or list them."""
    texts = values.filled(cells)
    if any(map(_is_list_of_numbers, texts)) or has_dotted_codes(name, cells):
        return True
    named = roles.is_called_id(name) or is_numbering(name)
    coded = _CODED.fullmatch(roles.words_of(name)[-1]) and not roles.is_called_measure(name)
    if not (named or coded or any(map(roles.is_padded, texts))):
        return False
    digits = [text.replace(",", "") for text in texts if values.looks_numeric(text)]
    return bool(digits) and all(map(values.is_whole_number, digits))


def counts_nothing(name: str, cells: Sequence[Cell]) -> bool:
    """Whether a column holds codes, or whole numbers that name a time, such as years."""
    dated = roles.is_called_time(name) and all(map(values.is_whole_number, values.filled(cells)))
    return dated or holds_codes(name, cells)


def _is_list_of_numbers(text: str) -> bool:
    """Whether commas part digits in a way that no number has them, as in 3,12,40."""
    return text.count(",") > 1 and text.replace(",", "").isdigit() and not _grouped(text)
