"""The standard vocabulary of tags. docs/changeset.md says what each means."""

_NAMES = """
row-addition row-removal row-reorder cell-change column-addition column-removal column-rename
column-type-change column-reorder schema-change metadata-change number-format-change
date-format-change value-rounded cell-whitespace-change cell-case-change value-replaced
table-emptied header-repeated text-damaged leading-zeros-lost duplicate-rows ragged-rows
row-identity-inferred row-correspondence-uncertain identity-diagnostic null-key duplicate-key
ambiguous-key row-identity-ambiguous file-correspondence-ambiguous format-only bom-change
line-ending-change encoding-change delimiter-change quoting-change serialization-change
container-reshape content-changed lines-added lines-removed whitespace-only-change
document-value-change document-serialization-change move move.modified folder-move copy
tabular_split tabular_merge declared-correspondence path-change mode-change content-unavailable
values-rescaled values-swapped column-cleared key-change reshaped
formula-change unreadable resharded split-overlap distribution-shift
conflict-markers truncated table-removed spreadsheet-damage schema-violation
"""
STANDARD = frozenset(f"binoc.{name}" for name in _NAMES.split())
UNAVAILABLE = "binoc.content-unavailable"
UNREADABLE = "binoc.unreadable"
CONFLICT_MARKERS = "binoc.conflict-markers"
OF_FILES = (UNREADABLE, CONFLICT_MARKERS, "binoc.truncated")
"""The damage that befalls a whole file, and not some of its rows."""
DAMAGE = (
    "binoc.table-emptied",
    "binoc.header-repeated",
    "binoc.text-damaged",
    "binoc.leading-zeros-lost",
    "binoc.spreadsheet-damage",
    *OF_FILES,
)
"""The tags that are seldom meant."""


def qualified(tag: str) -> str:
    """A config may leave out the standard prefix."""
    return tag if "." in tag and f"binoc.{tag}" not in STANDARD else f"binoc.{tag}"
