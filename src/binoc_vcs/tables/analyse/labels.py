"""Choose the fields by which a reader knows a row: its own name, and never its group."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from unicodedata import name as character_name

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.read import roles, values
from binoc_vcs.tables.read.roles import Role

Columns = Mapping[str, Sequence[Cell]]
"""The cells of some rows, by column name or dotted path."""

_DISTINCT = 0.9
"""The share of its values that a label must have only once. Real names repeat now and then."""
_DISTINCT_NAMES = 0.5
"""The same for a field that is called just `name` or `title`, which needs less proof."""
_MANY_ROWS = 20
"""A field such as `region` is no group if it differs in every one of this many rows."""
_MAX_LENGTH = 120
"""A longer text describes a row, and does not name it."""
_MAX_DIMENSIONS = 4
"""A row that takes more fields than this to name is better known by its number."""

_PLAIN = frozenset(["common", "short", "full", "display", "preferred", "text", "#"])
"""Words that leave a name as much the row's own as a bare `name` is."""
_GROUP = re.compile(
    r"(?:sub)?(?:region|regione|category|categoria|type|class|group|sector|industry)|continent|kind"
    r"|status|genre|party|currency|language|timezone|unit|source|department|division|zone|gender|sex"
)
_ASIDE = re.compile(
    r"note|notes|comment|comments|remark|remarks|owner|author|contact|manager|parent|ceo|former|old"
    r"|previous|alt|alias|nickname|native|middle|url|email"
)
"""Words that make a text a remark, or the name of someone or something else."""
_GIVEN = re.compile(r"(?:first|given|fore)(?:name)?|vorname|pr[eé]nom")
_FAMILY = re.compile(r"(?:last|family)(?:name)?|surname|nachname|cognome|apellidos?")
_ENDS = (("home", "away"), ("from", "to"), ("origin", "destination"), ("team1", "team2"))
"""How the names of two fields differ if a row lies between them, as a game or a journey does."""
_LANGUAGES = {
    "en eng english": "the of country city year date number type official common",
    "de deu ger deutsch": "bezeichnung land stadt ort jahr datum nummer anzahl kanton gemeinde",
    "fr fra fre français": "nom titre libellé libelle pays ville année annee numéro commune",
    "es spa español": "nombre país ciudad año fecha código población municipio",
    "it ita italiano": "nome denominazione titolo paese città anno codice comune regione",
    "pt por português": "cidade ano município população descrição",
    "nl nld dut nederlands": "naam plaats jaar gemeente aantal",
}
"""How a column's name marks each language, and words that show a header to be written in it."""


def choose(columns: Columns, key: Sequence[str]) -> list[str]:
    """The fields that name a row beside its key. There are none if the key is a name itself."""
    has_own_name = any(name.lower() in ("name", "title") for name in columns)
    if not has_own_name and (opposites := _opposites(columns)):
        return opposites
    if any(roles.is_called_name(part) and _holds_names(part, columns[part]) for part in key):
        return []
    worded_key = any(_holds_names(part, columns[part]) for part in key)
    others = {name: cells for name, cells in columns.items() if name not in key}
    neutral = _PLAIN.union(*map(roles.words_of, key))
    language = _header_language(list(columns))
    remoteness = {name: _remoteness(name, neutral, language) for name in others}
    ranked: list[tuple[bool, float, list[str]]] = []
    for name in sorted(others, key=remoteness.__getitem__):
        eligible = roles.is_called_name(name) or not worded_key
        if eligible and _holds_names(name, others[name]) and _is_distinct(name, columns, key):
            foreign = _in_another_script(name, others[name])
            ranked.append((foreign, remoteness[name], [name]))
            if not foreign:
                break  # no later field can do better
    # A person's two names are worth a little less than a whole one.
    ranked += [(False, 0.1, parts) for parts in _given_and_family_names(others)]
    if ranked:
        return min(ranked, key=lambda entry: entry[:2])[2]
    return [] if key else _dimensions(columns)


def is_personal_name(label: Sequence[str]) -> bool:
    """Whether the fields are a given name and a family name, which are read without a comma."""
    return len(label) == 2 and _has_word(_GIVEN, label[0]) and _has_word(_FAMILY, label[1])


def _has_word(pattern: re.Pattern[str], name: str) -> bool:
    return any(map(pattern.fullmatch, roles.words_of(name)))


def _holds_names(name: str, cells: Sequence[Cell]) -> bool:
    """Whether most rows have a short text here. Unless the field is called a name, no codes."""

    def readable(text: str) -> bool:
        whole = len(text) <= _MAX_LENGTH and text[0] not in "[{⟦"
        return whole and any(map(str.isalpha, text)) and not values.any_moment(text)

    def worded(text: str) -> bool:
        word = text[0].isalpha() and (len(text) > 1 or not text.isascii())
        return word and "://" not in text and text not in ("true", "false")

    texts = values.filled(cells)
    if 2 * len(texts) <= len(cells) or not roles.most(readable, texts):
        return False
    return roles.is_called_name(name) or (
        roles.most(worded, texts) and roles.role(name, texts) == Role.LABEL
    )


def _is_distinct(name: str, columns: Columns, key: Sequence[str]) -> bool:
    """Whether a field tells apart the rows, or the things that one part of their key stands for."""
    texts, words = values.filled(columns[name]), set(roles.words_of(name))
    distinct = len(set(texts))
    if _has_word(_ASIDE, name):
        return False
    if _has_word(_GROUP, name) and not any(words.intersection(roles.words_of(p)) for p in key):
        return distinct == len(texts) >= _MANY_ROWS
    bare = len(words - _PLAIN) == 1 and roles.is_called_name(name)
    if distinct >= (_DISTINCT_NAMES if bare else _DISTINCT) * len(texts):
        return True
    parts = (columns[part] for part in key if not roles.is_called_time(part))
    return distinct > 1 and any(_go_together(columns[name], part) for part in parts)


def _go_together(ours: Sequence[Cell], theirs: Sequence[Cell]) -> bool:
    """Whether each value of one field stands for one value of the other."""
    pairs = {(a, b) for a, b in zip(ours, theirs, strict=True) if not values.is_blank(a)}
    return all(len(set(side)) >= _DISTINCT * len(pairs) for side in zip(*pairs, strict=True))


def _remoteness(name: str, neutral: frozenset[str], language: Sequence[str]) -> float:
    """How far a field's name is from plain `name`: about the number of words that qualify it."""
    words = [word for word in roles.words_of(name) if word not in neutral]
    qualifiers = [word for word in words if word not in language and not roles.is_called_name(word)]
    in_language = any(word in language for word in words)
    unofficial = len(qualifiers) - 0.5 * ("official" in qualifiers)
    return unofficial + 1.5 * (not roles.is_called_name(name)) - 0.25 * in_language


def _header_language(names: Sequence[str]) -> list[str]:
    """The words that mark the language of a header. It is English unless words show otherwise."""
    words = {word for name in names for word in roles.words_of(name)}
    return max(_LANGUAGES, key=lambda marks: len(words & set(_LANGUAGES[marks].split()))).split()


def _in_another_script(name: str, cells: Sequence[Cell]) -> bool:
    def script(text: str) -> str:
        return character_name(next(filter(str.isalpha, text), "a"), "").partition(" ")[0]

    if name.isascii() and "".join(filter(None, cells)).isascii():
        return False
    scripts = list(map(script, values.filled(cells)))
    return 2 * scripts.count(script(name)) < len(scripts)


def _opposites(columns: Columns) -> list[str]:
    """Two fields of names, such as `home` and `away`, which together tell most rows apart."""
    by_lower_case = {name.lower(): name for name in columns}
    for name in sorted(columns, key=lambda name: not roles.is_called_name(name)):
        for first, second in _ENDS:
            other = by_lower_case.get(name.lower().replace(first, second, 1), name)
            if other != name and all(_holds_names(part, columns[part]) for part in (name, other)):
                games = list(zip(columns[name], columns[other], strict=True))
                if len(set(games)) >= _DISTINCT_NAMES * len(games):
                    return [name, other]
    return []


def _given_and_family_names(columns: Columns) -> Iterator[list[str]]:
    def holders(part: re.Pattern[str]) -> Iterator[str]:
        for name, cells in columns.items():
            rest = [word for word in roles.words_of(name) if not roles.is_called_name(word)]
            if _has_word(part, name) and len(rest) <= 1 and _holds_names(name, cells):
                yield name

    return map(list, zip(holders(_GIVEN), holders(_FAMILY), strict=False))


def _dimensions(columns: Columns) -> list[str]:
    """The fewest of the first names, codes and dates that together tell the rows apart."""

    def suffice(names: Sequence[str]) -> bool:
        rows = list(zip(*(columns[name] for name in names), strict=True))
        return bool(rows) and len(set(rows)) >= _DISTINCT * len(rows)

    def fits(name: str) -> bool:
        texts = values.filled(columns[name])
        varied = 2 * len(texts) > len(columns[name]) and len(set(texts)) > 1
        return varied and roles.role(name, texts) <= Role.LABEL and not _has_word(_ASIDE, name)

    found = list(islice(filter(fits, columns), _MAX_DIMENSIONS))
    for name in sorted(found, key=lambda n: (not _has_word(_GROUP, n), -found.index(n))):
        if suffice(fewer := [other for other in found if other != name]):
            found = fewer
    return found if suffice(found) and not all(_has_word(_GROUP, name) for name in found) else []
