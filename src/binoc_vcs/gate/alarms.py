"""The tags in `check.fail_on` that an item carries, each with the sentence that earned it."""

from __future__ import annotations

from collections.abc import Iterator

from binoc_vcs.changeset import tags
from binoc_vcs.changeset.model import DiffNode, has_error
from binoc_vcs.engine.compare import compare
from binoc_vcs.engine.run import RuleError
from binoc_vcs.gate import names
from binoc_vcs.gate.evidence import Exhibit
from binoc_vcs.gate.findings import Finding
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data import TABLE, markers
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.sdk.items import Folder
from binoc_vcs.sources.stored import Unknown

_BLOCKS = {
    "binoc.table-emptied": "rows_removed",
    "binoc.row-removal": "rows_removed",
    "binoc.row-addition": "rows_added",
    "binoc.cell-change": "cells_changed",
}
"""Where a tag's examples are. Those of any other are in the block of its name, if it has one."""


def findings(evidence: Exhibit, failing: frozenset[str]) -> Iterator[Finding]:
    node = evidence.node
    carried = node.tags & failing
    if node.in_set:  # what happened to its rows is judged on the whole set
        carried = carried.intersection(tags.OF_FILES)
    if node.details.get("unread", {}).get("from") == "damaged" and not evidence.is_data:
        carried -= {tags.UNREADABLE}  # a template, say, that never was valid
    if evidence.is_descriptor:  # a broken one gets a warning, and its list of files is no table
        carried &= {tags.CONFLICT_MARKERS}
    for tag in sorted(carried):
        examples = evidence.examples(_BLOCKS.get(tag) or names.short(tag))
        yield evidence.finding(tag, _statement(evidence, tag), examples=examples)
    others = (*_of_pointer(evidence), *_of_settings(evidence), *_of_new_version(evidence))
    yield from (finding for finding in others if finding.name in failing)


def _statement(evidence: Exhibit, tag: str) -> str:
    node = evidence.node
    said = [edit.summary for edit in evidence.explanation.edits if tag in edit.tags]
    if tag == tags.UNAVAILABLE or (tag == tags.UNREADABLE and not said):
        said = [_errors(node)]
    elif not said and "binoc.identity-diagnostic" in node.tags and "key" in tag:
        said = [d.message for d in node.diagnostics if d.severity == "warning"]
    return words.sentence("; ".join(said) or node.summary or node.action)


def _errors(node: DiffNode) -> str:
    return "; ".join(d.message for d in node.diagnostics if d.severity == "error")


def _of_new_version(evidence: Exhibit) -> Iterator[Finding]:
    """If the old version is not at hand, nothing has read the new one, which may be damaged."""
    pair, node = evidence.pair, evidence.node
    if not (pair.left and pair.right and tags.UNAVAILABLE in node.tags) or pair.files:
        return
    alone = compare(evidence.trial.run, Folder(""), Folder("", [pair.right.item]))
    for found in alone.root.walk():
        if tags.UNREADABLE in found.tags - node.tags:
            yield evidence.finding(tags.UNREADABLE, _errors(found) or found.summary)


def _of_settings(evidence: Exhibit) -> Iterator[Finding]:
    """A table that does not fit its declared encoding or path would else slip through unread."""
    run, new = evidence.trial.run, evidence.pair.right
    if not (new and has_error(evidence.node.diagnostics)):
        return
    parse = settings_in(run.dataset(), new).parse
    try:
        if parse.encoding or parse.records_path:
            run.artifact(new, TABLE)
    except RuleError as error:
        if not (error.reason or error.unavailable):
            yield evidence.finding(tags.UNREADABLE, error.diagnostic.message)


def _of_pointer(evidence: Exhibit) -> Iterator[Finding]:
    """Data that DVC keeps is lost to every clone if its pointer is broken."""
    old, new = (node and node.item for node in (evidence.pair.left, evidence.pair.right))
    if not (isinstance(new, Unknown) and new.broken_pointer):
        return
    if markers.CONFLICT.search(new.broken_pointer.text.decode("utf-8", "replace")):
        statement = f"The DVC pointer {new.broken_pointer.path} has merge markers"
        yield evidence.finding(tags.CONFLICT_MARKERS, statement)
    elif new.broken_pointer.path.endswith(".dvc") and not isinstance(old, Unknown):
        yield evidence.finding(tags.UNREADABLE, new.remedy)
