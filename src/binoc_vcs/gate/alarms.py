"""The tags in `check.fail_on` that an item carries, each with the sentence that earned it."""

from __future__ import annotations

from collections.abc import Iterator

from binoc_vcs.changeset import tags
from binoc_vcs.gate.evidence import Evidence
from binoc_vcs.gate.findings import Finding
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data import markers
from binoc_vcs.sources.stored import Unknown

OF_FILES = frozenset([tags.UNREADABLE])
"""The damage that befalls a whole file, and not some of its rows."""
_BLOCKS = {
    "binoc.table-emptied": "rows_removed",
    "binoc.row-removal": "rows_removed",
    "binoc.row-addition": "rows_added",
    "binoc.cell-change": "cells_changed",
}
"""Where a tag's examples are. Those of any other tag are in a block of the tag's name."""


def findings(evidence: Evidence, failing: frozenset[str]) -> Iterator[Finding]:
    node = evidence.node
    carried = node.tags & failing
    if node.in_set:  # what happened to its rows is judged on the whole set
        carried &= OF_FILES
    if node.details.get("unread", {}).get("from") == "damaged" and not evidence.is_data:
        carried -= {tags.UNREADABLE}  # a template, say, that never was valid
    if evidence.is_descriptor:  # a broken one gets a warning, and its list of files is no table
        carried = frozenset()
    for tag in sorted(carried):
        examples = evidence.examples(_BLOCKS.get(tag) or tag.removeprefix("binoc."))
        yield evidence.finding(tag, _statement(evidence, tag), examples=examples)
    yield from (finding for finding in _of_pointer(evidence) if finding.name in failing)


def _statement(evidence: Evidence, tag: str) -> str:
    node = evidence.node
    said = [edit.summary for edit in evidence.explanation.edits if tag in edit.tags]
    if tag in (tags.UNREADABLE, tags.UNAVAILABLE):
        said = [d.message for d in node.diagnostics if d.severity == "error"] or said
    elif not said and "binoc.identity-diagnostic" in node.tags and "key" in tag:
        said = [d.message for d in node.diagnostics if d.severity == "warning"]
    return words.sentence("; ".join(said) or node.summary or node.action)


def _of_pointer(evidence: Evidence) -> Iterator[Finding]:
    """Data that DVC keeps is lost to every clone if its pointer is broken."""
    old, new = (node and node.item for node in (evidence.pair.left, evidence.pair.right))
    if not (isinstance(new, Unknown) and new.broken_pointer):
        return
    if markers.CONFLICT.search(new.broken_pointer.text.decode("utf-8", "replace")):
        statement = f"The DVC pointer {new.broken_pointer.path} has merge markers"
        yield evidence.finding("binoc.conflict-markers", statement)
    elif new.broken_pointer.path.endswith(".dvc") and not isinstance(old, Unknown):
        yield evidence.finding(tags.UNREADABLE, new.remedy)
