"""What must be said about how the rows of a table were matched."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from binoc_vcs.sdk import Context, Diagnostic, Explanation, Pair, words
from binoc_vcs.sdk.data.artifacts import text
from binoc_vcs.sdk.data.identity import judge
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.tables.align import fields
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.reshape.shapes import reshape_of

_REWRITTEN_ROWS = 5
_REWRITTEN_CELLS = 0.75
"""That many rows which differ in this share of their cells are seldom the same rows."""


def identity(pair: Pair, facts: TableFacts, context: Context) -> Explanation:
    """An explanation without edits, which judges a declared key and discloses every guess."""
    alignment, declared = facts.alignment, settings_in(context.dataset(), pair.node).row_identity
    tags, diagnostics = frozenset[str](), list[Diagnostic]()
    reshape = reshape_of(facts.sides)
    if facts.key.census:
        repeated = facts.key.repeated if context.shows_values(pair) else ()
        tags, diagnostics = judge(
            replace(facts.key.census, example=", ".join(words.quote(text(c)) for c in repeated)),
            declared.policy,
            member="row",
            key=f"the key {_quoted(declared.columns or ())}",
            where=pair.path,
            new_side_only=context.new_side_only,
        )
    elif declared.columns and (not reshape or reshape.keeps_rows):
        tags = words.tags("identity-diagnostic")
        diagnostics.append(_missing_key(facts, declared.columns))
    if alignment.matched_by == "inferred-key":
        tags |= words.tags("row-identity-inferred")
    diagnostics += _guess(alignment)
    diagnostics += dict.fromkeys(guess for side in facts.sides for guess in side.table.guesses)
    return Explanation("tabular", diagnostics=(*diagnostics, *_renumbered(facts)), tags=tags)


def _renumbered(facts: TableFacts) -> Iterator[Diagnostic]:
    """Warn of a primary key that numbers the rows: a deletion pairs each with its neighbour."""
    alignment, modified = facts.alignment, facts.modified
    others = len(alignment.columns) - len(alignment.key)
    many = modified.count >= _REWRITTEN_ROWS and others > 2
    rewritten = many and modified.cells > _REWRITTEN_CELLS * modified.count * others
    if alignment.matched_by == "schema-key" and rewritten and _is_numbered(facts):
        message = (
            f"Rows with the same {_quoted(alignment.key_names)} differ in most cells; if that "
            "primary key was renumbered, declare another in row_identity.columns"
        )
        yield Diagnostic("warning", "binoc.key_renumbered", message)


def _is_numbered(facts: TableFacts) -> bool:
    keys = fields.read(facts.alignment.key, 1, facts.sides[1].top).rows()
    return all(any(map(str.isdigit, text(cell))) for key in keys for cell in key)


def _missing_key(facts: TableFacts, declared: Sequence[str]) -> Diagnostic:
    sides = facts.sides
    missing = [name for name in declared if not fields.named(sides, facts.alignment.columns, name)]
    old, new = (set(missing) - set(side.names) for side in sides)
    which = "This table" if bool(old) == bool(new) else f"The {'old' if old else 'new'} version"
    message = f"{which} has no column {_quoted(missing)}, so the declared key was not used"
    return Diagnostic("warning", "binoc.key_column_missing", message)


def _guess(alignment: Alignment) -> Iterator[Diagnostic]:
    """Disclose how rows were matched, if that took a guess."""
    # Identical rows cancel without a guess, so there is one only if both sides had rows left.
    guessed = len(alignment.edited) or all(map(len, alignment.unpaired))
    alike = int(np.count_nonzero(alignment.basis == Basis.SIMILAR))
    similar = f"{words.count(alike, 'row')} by similarity"
    if guessed and alignment.matched_by == "inferred-key":
        message = f"Rows were matched by {_quoted(alignment.key_names)} (an inferred key)"
        message += f", and {similar}" if alike else ""
        yield Diagnostic("suggestion", "binoc.tabular_auto_key", message)
    elif alike:
        message = f"Matched {similar}, as no key was found"
        yield Diagnostic("suggestion", "binoc.rows_matched_by_similarity", message)
    elif alignment.uncertain:
        message = "No key was found; if the table has one, declare it in row_identity.columns"
        yield Diagnostic("suggestion", "binoc.no_key", message)


def _quoted(columns: Sequence[str]) -> str:
    return words.series(map(words.quote, columns))
