"""What a column is for, judged by its name and a sample of its cells."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import filterfalse, islice

from binoc_vcs.sdk.data import geometry
from binoc_vcs.tables.read import values

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|#")
_IDENTIFIER = re.compile(
    r"id|fid|uid|uuid|guid|key|pk|code|cod|codes|codice|codigo|código|no|nr|num|number|numero|sku|isbn"
    r"|issn|ean|upc|doi|zip|postcode|fips|geoid|iso|symbol|ticker|identifier|serial|seq|accession"
    # Words run together, as in customerid and Stationsnummer, but not unpaid, covid or valid.
    r"|\w{3,}(?:(?<!a)(?<!ov)(?<!qu)(?<!val)id|nr|nummer|number|code|key)"
)
_LEADING_IDENTIFIERS = ("id", "iso", "cod", "codice", "code")
_TIME = re.compile(
    r"year|yr|anno|año|jahr|année|annee|month|quarter|week|day|hour|date|time|timestamp|period"
    r"|season|epoch|step|wave|version"
)
_MEASURE = re.compile(
    r"rank|ranking|rang|position|pos|place|count|total|totale|sum|amount|value|price|score|salary"
    r"|population|pop|qty|quantity|mean|average|avg|rate|size|weight|height|length|width|depth"
    r"|mass|temp|temperature|income|cost|votes|cases|deaths|anzahl|of|per|n|rownum|unnamed"
)
_is_nested = re.compile(f"[{{[]|{re.escape(geometry.MARK)}").match
_has_digit = re.compile("[0-9]").search
_PROSE_WORDS = 5
"""Names and titles seldom average more words than this."""
_CODE_DIGITS = 9
"""Counts that all have this many digits are rarer than phone numbers, barcodes and timestamps."""
_NAME = re.compile(
    r"\w*name|names|title|label|nome|nombre|nom|naam|nazwa|navn|namn|titre|titel|titolo|t[ií]tulo"
    r"|denominazione|bezeichnung|libell[eé]"
)
_ROW_NUMBER = re.compile(r"|#|n|column|unnamed|idx|index|row|rownum|row index|index level")
_CATEGORY = re.compile(r"label|class|category|type|kind|status|group|target")
_FEW_MISFITS = 5
"""One cell in this many may be unlike its column, as a footer or a note is."""
_NAMES = 1 << 12
"""What so many column names mean is remembered, since the same ones are asked about often."""


class Role(IntEnum):
    """What a column is for. The members stand in the order of their fitness as a key."""

    IDENTIFIER = 0
    LABEL = 1
    PROSE = 2
    MEASUREMENT = 3


def role(name: str, texts: Sequence[str]) -> Role:
    """Judge a column by some of its filled cells. Its name counts only among whole numbers."""
    if not texts or any(map(_is_nested, texts)):
        return Role.MEASUREMENT  # a nested value changes with any of its parts
    if all(map(values.is_whole_number, texts)):
        return _role_of_whole_numbers(name, texts)
    if most(_is_date, texts):
        return Role.IDENTIFIER
    if not most(values.looks_numeric, texts):
        return _role_of_text(texts)
    if any(map(values.looks_numeric, filterfalse(values.is_whole_number, texts))):
        return Role.MEASUREMENT
    return _role_of_whole_numbers(name, list(filter(values.is_whole_number, texts)))


@lru_cache(maxsize=_NAMES)
def is_called_id(name: str) -> bool:
    words = words_of(name)
    if words[0] in _LEADING_IDENTIFIERS or words[-1] == "id":
        return True
    return bool(_IDENTIFIER.fullmatch(words[-1])) and not is_called_measure(name)


@lru_cache(maxsize=_NAMES)
def is_called_name(name: str) -> bool:
    return any(map(_NAME.fullmatch, words_of(name))) and not is_called_id(name)


def is_called_row_number(name: str) -> bool:
    return bool(_ROW_NUMBER.fullmatch(" ".join(words_of(name))))


def is_called_category(name: str) -> bool:
    return any(map(_CATEGORY.fullmatch, words_of(name)))


def is_called_time(name: str) -> bool:
    return bool(_TIME.fullmatch(words_of(name)[-1])) and not is_called_measure(name)


def is_called_measure(name: str) -> bool:
    return any(map(_MEASURE.fullmatch, words_of(name)))


@lru_cache(maxsize=_NAMES)
def words_of(name: str) -> Sequence[str]:
    """The words of a column's name, in lower case: `userID` has "user" and "id"."""
    return [word.lower() for word in _WORD.findall(name)] or [""]


def _role_of_whole_numbers(name: str, numbers: Sequence[str]) -> Role:
    named = is_called_id(name) or is_called_time(name)
    long = len(numbers[0]) >= _CODE_DIGITS and len(set(map(len, numbers))) == 1
    return Role.IDENTIFIER if named or long or any(map(is_padded, numbers)) else Role.MEASUREMENT


def _role_of_text(texts: Sequence[str]) -> Role:
    words = sum(len(text.split()) for text in texts) / len(texts)
    sentences = most(lambda text: text[-1] in ".!?" and text.count(" ") > 1, texts)
    if words > _PROSE_WORDS or sentences:
        return Role.PROSE
    coded = most(lambda t: " " not in t and (t.isupper() or _has_digit(t)), texts)
    return Role.IDENTIFIER if coded else Role.LABEL


def is_padded(text: str) -> bool:
    return text[0] == "0" and text[1:2].isdigit()


def _is_date(text: str) -> bool:
    return not text.isdigit() and bool(values.any_moment(text))


def most(test: Callable[[str], object], texts: Sequence[str]) -> bool:
    """Whether all but a few of the texts pass a test."""
    return next(islice(filterfalse(test, texts), len(texts) // _FEW_MISFITS, None), None) is None
