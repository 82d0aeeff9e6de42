"""What a column is for, judged by its name and a sample of its cells."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import filterfalse, islice, takewhile

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.read import values

_MAX_DIMENSIONS = 7
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|#")
_IDENTIFIER = re.compile(
    r"id|uid|uuid|guid|key|pk|code|cod|codes|codice|codigo|código|no|nr|num|number|numero|sku|isbn"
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
_has_digit = re.compile("[0-9]").search
_PROSE_WORDS = 5
"""Names and titles seldom average more words than this."""
_CODE_DIGITS = 9
"""Counts that all have this many digits are rarer than phone numbers, barcodes and timestamps."""
_NUMBERING = re.compile(r"version|release|section|subsection|chapter|paragraph|clause|icd")
_NAME = re.compile(r"name|names|title|nome|nombre|nom|denominazione")


class Role(IntEnum):
    """In order of fitness as a key."""

    IDENTIFIER = 0
    LABEL = 1
    PROSE = 2
    MEASUREMENT = 3


def role(name: str, texts: Sequence[str]) -> Role:
    """`texts` are some of the column's filled cells. The name counts only among whole numbers."""
    if not texts or any(text.startswith(("{", "[")) for text in texts):
        return Role.MEASUREMENT  # a nested value changes with any of its parts
    if _most(_is_date, texts):
        return Role.IDENTIFIER
    if not _most(values.looks_numeric, texts):
        return _role_of_text(texts)
    numbers = list(filter(values.looks_numeric, texts))
    if not all(map(values.is_whole_number, numbers)):
        return Role.MEASUREMENT
    padded = any(len(text) > 1 and text[0] == "0" and text[1] != "." for text in numbers)
    long = len(set(map(len, numbers))) == 1 and len(numbers[0]) >= _CODE_DIGITS
    named = is_called_id(name) or is_called_time(name)
    return Role.IDENTIFIER if padded or long or named else Role.MEASUREMENT


def is_called_id(name: str) -> bool:
    words = _words(name)
    if words[0] in _LEADING_IDENTIFIERS or words[-1] == "id":
        return True
    return bool(_IDENTIFIER.fullmatch(words[-1])) and not is_called_measure(name)


def is_called_time(name: str) -> bool:
    return bool(_TIME.fullmatch(_words(name)[-1])) and not is_called_measure(name)


def is_called_measure(name: str) -> bool:
    return any(map(_MEASURE.fullmatch, _words(name)))


def is_numbering(name: str) -> bool:
    return bool(_NUMBERING.fullmatch(_words(name)[-1]))


def has_dotted_codes(name: str, cells: Sequence[Cell]) -> bool:
    """Whether a column holds the likes of version 1.10, and not just ids that became floats."""
    named = is_numbering(name) or _IDENTIFIER.fullmatch(_words(name)[-1])
    return bool(named) and any(re.search(r"\d\.0*[1-9]", text) for text in values.filled(cells))


def label_column(
    names: Sequence[str], columns: Sequence[Sequence[Cell]], key: Sequence[int]
) -> int | None:
    """The column that best names a row for a reader, beside its key."""

    def called_name(column: int) -> bool:
        return any(map(_NAME.fullmatch, _words(names[column])))

    def readable(column: int) -> bool:
        texts = values.filled(columns[column])
        worded = sum(any(c.islower() for c in t) and t[0].isalpha() and len(t) <= 60 for t in texts)
        varied = called_name(column) or 2 * len(set(texts)) > len(texts)
        return varied and 2 * worded > len(columns[column])

    if any(called_name(column) for column in key):
        return None
    others = [column for column in range(len(names)) if column not in key]
    return next(filter(readable, sorted(others, key=lambda c: not called_name(c))), None)


def dimensions(names: Sequence[str], columns: Sequence[Sequence[Cell]]) -> list[int]:
    """The columns before the first measurement, which name a row if nothing else does."""
    every = (role(name, values.filled(cells)) for name, cells in zip(names, columns, strict=True))
    found = list(range(len(list(takewhile(Role.LABEL.__ge__, every)))))
    return found if 1 < len(found) <= _MAX_DIMENSIONS and len(found) < len(names) else []


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)] or [""]


def _role_of_text(texts: Sequence[str]) -> Role:
    words = sum(len(text.split()) for text in texts) / len(texts)
    sentences = _most(lambda text: text[-1] in ".!?" and text.count(" ") > 1, texts)
    if words > _PROSE_WORDS or sentences:
        return Role.PROSE
    coded = _most(lambda t: " " not in t and (t.isupper() or _has_digit(t)), texts)
    return Role.IDENTIFIER if coded else Role.LABEL


def _is_date(text: str) -> bool:
    return not text.isdigit() and bool(values.any_moment(text))


def _most(test: Callable[[str], object], texts: Sequence[str]) -> bool:
    """Whether four in five pass, which allows for a footer or a note among a column's cells."""
    return next(islice(filterfalse(test, texts), len(texts) // 5, None), None) is None
