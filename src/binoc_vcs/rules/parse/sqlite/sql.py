"""Split a table's SQL into its clauses. SQLite's pragmas tell nothing of CHECK and several more."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.definitions import Constraint

_TOKEN = re.compile(
    r"""(--[^\n]*|/\*.*?(?:\*/|\Z))"""  # a comment
    r"""|'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]|[\w$]+|\S""",
    re.DOTALL,
)
_KINDS = {
    "PRIMARY": "PRIMARY KEY",
    "NOT": "NOT NULL",
    "GENERATED": "GENERATED",
    "AS": "GENERATED",
    "FOREIGN": "REFERENCES",
    **{word: word for word in ("NULL", "UNIQUE", "CHECK", "DEFAULT", "COLLATE", "REFERENCES")},
}
"""The kind of clause that each of these words starts."""
_KEYWORDS = {*_KINDS, "ALWAYS", "AUTOINCREMENT", "CONSTRAINT", "KEY", "STORED", "VIRTUAL"}
_OF_THE_TABLE = ("CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN")
_NEEDLESS = ("GENERATED", "ALWAYS", "VIRTUAL", "ASC")
"""Words that only restate what SQLite assumes."""


@frozen
class _Token:
    text: str
    depth: int
    """How many brackets are open around it."""
    spaced: bool

    @property
    def word(self) -> str:
        return self.text.upper()

    @property
    def name(self) -> str:
        quote = self.text[0]
        return self.text[1:-1].replace(quote * 2, quote) if quote in "\"`['" else self.text


def normalised(sql: str) -> tuple[str, ...]:
    """The tokens of a statement, equal whatever its spacing, comments and letter case."""
    return tuple(t.text if t.text[0] in "'\"" else t.name.upper() for t in _tokens(sql))


def constraints(sql: str, columns: Sequence[str]) -> list[Constraint]:
    """The clauses of a CREATE TABLE statement, but for a plain primary key."""
    tokens = list(_tokens(sql))
    end = max(n for n, token in enumerate(tokens) if token.text == ")")
    names = {column.upper(): column for column in columns}
    found = []
    for definition in _split([token for token in tokens[:end] if token.depth], depth=1):
        of_table = definition[0].word in _OF_THE_TABLE
        column = None if of_table else names.get(definition[0].name.upper())
        for clause in _clauses(definition if of_table else definition[1:]):
            found.append(_constraint(clause, column, names))
    options = [_text(option).upper() for option in _split(tokens[end + 1 :], depth=0)]
    found += [Constraint(None, option, option, (option,)) for option in options]
    return list(filter(None, found))


def _tokens(sql: str) -> Iterator[_Token]:
    depth = end = 0
    for found in _TOKEN.finditer(sql):
        if not found[1]:
            depth -= found[0] == ")"
            yield _Token(found[0], depth, found.start() > end)
            depth, end = depth + (found[0] == "("), found.end()


def _split(tokens: Sequence[_Token], depth: int) -> list[Sequence[_Token]]:
    commas = [n for n, token in enumerate(tokens) if (token.text, token.depth) == (",", depth)]
    parts = (tokens[a + 1 : b] for a, b in pairwise([-1, *commas, len(tokens)]))
    return list(filter(None, parts))


def _clauses(tokens: Sequence[_Token]) -> list[Sequence[_Token]]:
    """What follows a column's type, or a table's constraints, cut where each clause starts."""
    words = [token.word if token.depth == 1 else "" for token in tokens]
    starts = [n for n in range(len(words)) if _starts_a_clause(words, n)]
    return [tokens[a:b] for a, b in pairwise([*starts, len(tokens)])]


def _starts_a_clause(words: Sequence[str], at: int) -> bool:
    word, before, after = words[at], ["", "", *words[:at]], words[at + 1 : at + 2]
    named = before[-2] == "CONSTRAINT"
    continued = (
        before[-1] in ("CONSTRAINT", "DEFAULT", "SET", "NOT", "ALWAYS") and before[-2] != "SET"
    ) or (word == "REFERENCES" and "FOREIGN" in before)
    is_start = word == "CONSTRAINT" or (word in _KINDS and after != ["DEFERRABLE"])
    return is_start and not (named or continued)


def _constraint(
    clause: Sequence[_Token], column: str | None, names: dict[str, str]
) -> Constraint | None:
    label, body = (clause[:2], clause[2:]) if clause[0].word == "CONSTRAINT" else ((), clause)
    kind = _KINDS.get(body[0].word if body else "", "NULL")
    if column is None and kind != "CHECK":
        column, body = _as_of_one_column(body, names)
    tokens = [_folded(token, kind, names) for token in body if token.word not in _NEEDLESS]
    if kind == "PRIMARY KEY":  # `Table.key` has its columns
        if not label and set(tokens) <= {"PRIMARY", "KEY", "(", ",", ")", *names}:
            return None
        body = body[2:] if column and not label else body
    elif kind == "NULL":  # it only allows what is allowed anyway
        return None
    named = [token.name.upper() for token in label]
    return Constraint(column, kind, _text([*label, *body]), (*named, *tokens))


def _as_of_one_column(
    body: Sequence[_Token], names: dict[str, str]
) -> tuple[str | None, Sequence[_Token]]:
    """A table's `UNIQUE (a)` as the `UNIQUE` of its column, and so for keys. The two are equal."""
    listed = [n for n, token in enumerate(body) if token.text in "()"][:2]
    if len(listed) < 2 or listed[1] - listed[0] != 2:
        return None, body
    start = [] if body[0].word == "FOREIGN" else body[: listed[0]]
    rest = [replace(token, spaced=True) for token in body[listed[1] + 1 :][:1]]
    return names.get(body[listed[0] + 1].name.upper()), [*start, *rest, *body[listed[1] + 2 :]]


def _folded(token: _Token, kind: str, names: Collection[str]) -> str:
    """In an expression, SQLite takes a word in double quotes for text unless it is a column."""
    name = token.name.upper()
    in_expression = kind in ("CHECK", "DEFAULT", "GENERATED")
    is_text = token.text[0] == "'" or (token.text[0] == '"' and in_expression and name not in names)
    return f"'{token.name}'" if is_text else name


def _text(tokens: Sequence[_Token]) -> str:
    """A clause as written, but with its keywords in capitals."""
    spelled = (" " * t.spaced + (t.word if t.word in _KEYWORDS else t.text) for t in tokens)
    return "".join(spelled).strip()
