"""What must be said about how the rows of a table were matched."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from binoc_vcs.sdk import Context, Diagnostic, Pair, words
from binoc_vcs.sdk.data.artifacts import text
from binoc_vcs.sdk.data.identity import judge
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.tables.compare import Comparison, Modified


def identity(
    pair: Pair, comparison: Comparison, context: Context
) -> tuple[frozenset[str], list[Diagnostic]]:
    """Judge a declared key under its policy, and disclose whatever was guessed."""
    matching = comparison.matching
    tags, diagnostics = frozenset[str](), list[Diagnostic]()
    if matching.census and matching.by == "declared-key":
        example = _repeated_key(comparison) if context.shows_values(pair) else ""
        tags, diagnostics = judge(
            replace(matching.census, example=example),
            settings_in(context.dataset(), pair.node).row_identity.policy,
            member="row",
            key=f"the key {_quoted(comparison.key)}",
            where=pair.path,
            new_side_only=context.new_side_only,
        )
    if comparison.missing_key:
        tags |= words.tags("identity-diagnostic")
        diagnostics.append(_missing_key(comparison))
    if matching.by == "inferred-key":
        tags |= words.tags("row-identity-inferred")
    if guess := _guess(comparison):
        diagnostics.append(Diagnostic("suggestion", *guess))
    return tags, diagnostics


def renumbered(comparison: Comparison, modified: Modified) -> list[Diagnostic]:
    """A primary key that only numbers the rows pairs each with a neighbour after a deletion."""
    matching = comparison.matching
    others = len(comparison.names) - len(matching.key)
    rewritten = (
        modified.count >= 5 and others > 2 and 4 * modified.cells > 3 * modified.count * others
    )
    if matching.by != "schema-key" or not rewritten:
        return []
    message = (
        f"Rows with the same {_quoted(comparison.key)} differ in most cells; if that primary key "
        "was renumbered, declare another in row_identity.columns"
    )
    return [Diagnostic("warning", "binoc.key_renumbered", message)]


def _missing_key(comparison: Comparison) -> Diagnostic:
    old, new = (set(comparison.missing_key) - set(side.names) for side in comparison.sides)
    which = "This table" if bool(old) == bool(new) else f"The {'old' if old else 'new'} version"
    missing = _quoted(comparison.missing_key)
    message = f"{which} has no column {missing}, so the declared key was not used"
    return Diagnostic("warning", "binoc.key_column_missing", message)


def _guess(comparison: Comparison) -> tuple[str, str] | None:
    """A code and a message that disclose how rows were matched, if that took a guess."""
    matching = comparison.matching
    # Identical rows cancel without a guess, so there is one only if both sides had rows left.
    guessed = len(matching.edited) or (len(matching.added) and len(matching.removed))
    similar = f"{words.count(matching.similar, 'row')} by similarity"
    if guessed and matching.by == "inferred-key":
        message = f"Rows were matched by {_quoted(comparison.key)} (an inferred key)"
        return (
            "binoc.tabular_auto_key",
            f"{message}, and {similar}" if matching.similar else message,
        )
    if matching.similar:
        message = f"Matched {similar}, as no key was found"
        return "binoc.rows_matched_by_similarity", message
    if matching.uncertain:
        message = "No key was found; if the table has one, declare it in row_identity.columns"
        return "binoc.no_key", message
    return None


def _quoted(columns: list[str]) -> str:
    return words.series(map(words.quote, columns))


def _repeated_key(comparison: Comparison) -> str:
    if comparison.matching.repeated_row is None:
        return ""
    side, row = comparison.matching.repeated_row
    [cells] = comparison.sides[side].take(np.array([row])).select(comparison.places(side)).rows()
    return ", ".join(words.quote(text(cells[n])) for n in comparison.matching.key)
