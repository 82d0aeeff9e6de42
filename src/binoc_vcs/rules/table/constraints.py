"""Itemise the constraints of a table that came, went or changed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from binoc_vcs.sdk import Edit, words
from binoc_vcs.sdk.data.definitions import Constraint

Change = tuple[Constraint | None, Constraint | None]
_TAGS = words.tags("schema-change", "metadata-change")
_MAX_IN_HEADLINE = 3
_MAX_CHARS = 120


def edits(
    old: Sequence[Constraint], new: Sequence[Constraint], names: Mapping[str, str], *, shown: bool
) -> list[Edit]:
    """`names` gives the new name of each column that stays. A clause may quote values."""
    columns: dict[tuple[str | None, ...], list[str | None]] = {}
    for before, after in _changes(old, new, names):
        texts = (_text(clause, shown) if clause else None for clause in (before, after))
        either = after or before
        columns.setdefault(tuple(texts), []).append(either.column if either else None)
    found = [_edit(before, after, where) for (before, after), where in columns.items()]
    if len(found) <= _MAX_IN_HEADLINE:
        return found
    count = sum(map(len, columns.values()))
    summary = f"{words.count(count, 'constraint')} changed"
    total = Edit("tabular.constraints_changed", summary, {"count": count}, _TAGS)
    return [total, *(replace(edit, headline=False) for edit in found)]


def _text(constraint: Constraint, shown: bool) -> str:
    return words.clip(constraint.text, _MAX_CHARS) if shown else constraint.kind


def _changes(
    old: Sequence[Constraint], new: Sequence[Constraint], names: Mapping[str, str]
) -> Iterator[Change]:
    """The constraints of a column that came or went are part of that news, and are left out."""
    gone = [_renamed(c, names) for c in old if c.column is None or c.column in names]
    came = [c for c in new if c.column is None or c.column in names.values()]
    kept = set(map(_meaning, gone)) & set(map(_meaning, came))
    gone, came = ([c for c in side if _meaning(c) not in kept] for side in (gone, came))
    for before in gone:
        alike = [c for c in came if (c.column, c.kind) == (before.column, before.kind)]
        after = alike[0] if alike and before.column else None
        if after:
            came.remove(after)
        yield before, after
    yield from ((None, after) for after in came)


def _renamed(constraint: Constraint, names: Mapping[str, str]) -> Constraint:
    """An old constraint with the new names of its columns, but for those of another table."""
    folded = {old.upper(): new.upper() for old, new in names.items()}
    tokens = constraint.tokens
    own = tokens.index("REFERENCES") if "REFERENCES" in tokens else len(tokens)
    tokens = (*(folded.get(token, token) for token in tokens[:own]), *tokens[own:])
    return replace(constraint, column=names.get(constraint.column or ""), tokens=tokens)


def _meaning(constraint: Constraint) -> object:
    """A CHECK means the same wherever it is written."""
    return None if constraint.kind == "CHECK" else constraint.column, constraint.tokens


def _edit(before: str | None, after: str | None, columns: Sequence[str | None]) -> Edit:
    named = list(dict.fromkeys(filter(None, columns)))
    where = words.series(map(words.quote, named))
    old, new = words.visible(before or ""), words.visible(after or "")
    if old and new:
        summary = f"{old} of {where} changed" + (f" to {new}" if new != old else "")
    elif new:
        summary = f"{new} added" + (f" to {where}" if where else "")
    else:
        summary = f"{old} removed" + (f" from {where}" if where else "")
    params = {"columns": named, "from": before, "to": after}
    return Edit("tabular.set_constraint", summary, params, _TAGS)
