"""What a column is for, judged by its name and a sample of its cells."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import takewhile

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.read import values

_MAX_DIMENSIONS = 7
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|#")
_IDENTIFIER = re.compile(
    r"id|uid|uuid|guid|key|pk|code|cod|codes|codice|codigo|código|no|nr|num|number|numero|sku|isbn"
    r"|issn|ean|upc|doi|zip|zipcode|postcode|fips|geoid|iso|symbol|ticker|identifier|serial|seq"
    r"|accession|(?:user|item|row|object|movie|order|product|patient|sample)id"
)
_LEADING_IDENTIFIERS = ("id", "iso", "cod", "codice", "code")
_TIME = re.compile(
    r"year|yr|anno|año|jahr|année|annee|month|quarter|week|day|hour|date|time|timestamp|period"
    r"|season|epoch|step|wave|version"
)
_MEASURE = re.compile(
    r"rank|ranking|rang|position|pos|place|order|count|total|totale|sum|amount|value|price|score"
    r"|population|pop|qty|quantity|mean|average|avg|rate|size|weight|height|length|width|depth"
    r"|mass|temp|temperature|income|cost|votes|of|per|n|rownum|unnamed"
)
_NUMBERING = re.compile(r"version|release|section|subsection|chapter|paragraph|clause|icd")
_NAME = re.compile(r"name|names|title|nome|nombre|nom|denominazione")


class Role(IntEnum):
    """In order of fitness as a key."""

    IDENTIFIER = 0
    LABEL = 1
    PROSE = 2
    MEASUREMENT = 3


def role(name: str, position: int, cells: Sequence[Cell]) -> Role:
    words, texts = _words(name), values.filled(cells)
    identifies = bool(_IDENTIFIER.fullmatch(words[-1])) or words[0] in _LEADING_IDENTIFIERS
    if not texts or texts[0].startswith(("{", "[")):  # a nested value changes with any part
        return Role.MEASUREMENT
    if not _numeric(texts):
        wordy = sum(map(len, texts)) > 60 * len(texts)
        return Role.IDENTIFIER if identifies else Role.PROSE if wordy else Role.LABEL
    whole = all(text.removesuffix(".0").isdigit() for text in texts if values.looks_numeric(text))
    if whole and (identifies or any(len(t) > 1 and t[0] == "0" and t[1] != "." for t in texts)):
        return Role.IDENTIFIER
    if not whole or any(map(_MEASURE.fullmatch, words)):
        return Role.MEASUREMENT
    timed = _TIME.fullmatch(words[-1])
    return Role.LABEL if timed or position == 0 else Role.MEASUREMENT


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
    naming = takewhile(lambda n: role(names[n], n, columns[n]) <= Role.LABEL, range(len(names)))
    found = list(naming)
    return found if 1 < len(found) <= _MAX_DIMENSIONS and len(found) < len(names) else []


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)] or [""]


def _numeric(texts: Sequence[str]) -> bool:
    numbers = [text for text in texts if values.looks_numeric(text)]
    dated = bool(numbers) and numbers[0].count(".") == 2 and values.moment(numbers[0])
    return 5 * len(numbers) >= 4 * len(texts) and not dated
