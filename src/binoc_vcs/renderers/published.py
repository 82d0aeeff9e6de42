"""A changeset as those who use the data should read it, without what concerns only the tool."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from binoc_vcs.changeset.model import NO_CHANGE, Changeset, Claim, Diagnostic, DiffNode, has_error
from binoc_vcs.changeset.statements import statements
from binoc_vcs.sdk import words

_MODE = "binoc.mode-change"
_MODE_WORDS = ("made executable", "no longer executable")
_ABOUT_THE_CONFIG = (
    "binoc.key_column_missing",
    "binoc.matches_nothing",
    "binoc.split_not_checked",
    "binoc.deletion_assumed",
)
_ENDING_IN_ADVICE = (
    "binoc.encoding_assumed",
    "binoc.key_renumbered",
    "binoc.no_header_assumed",
    "binoc.no_key",
    "binoc.title_assumed",
    "binoc.two_row_header",
)
"""The remarks in which a semicolon is followed by the config key that settles the matter."""
_REWORDED = {"binoc.content_withheld": "Content that may be encrypted is not described"}
_KEY_FAULTS = {"binoc.null_key": "null", "binoc.duplicate_key": "duplicate"}
_SHARD_FAULTS = ("binoc.shards_disagree", "binoc.shards_missing")


def published(changeset: Changeset) -> Changeset:
    """Without file modes, advice on the config, and warnings of faults that were there before."""
    root = _node(changeset.root) or NO_CHANGE
    on_nodes = {remark for node in changeset.root.walk() for remark in node.diagnostics}
    loose = _remarks((d for d in changeset.diagnostics if d not in on_nodes), NO_CHANGE)
    errors = [d for d in changeset.diagnostics if d in on_nodes and d.severity == "error"]
    claims = tuple(filter(None, map(_claim, changeset.claims)))
    return replace(changeset, root=root, claims=claims, diagnostics=(*errors, *loose))


def _node(node: DiffNode) -> DiffNode | None:
    children = tuple(filter(None, map(_node, node.children)))
    only_a_holder = bool(node.children) and not node.summary
    if _MODE in node.tags:
        node = _without_mode(node)
        only_a_holder = not node.summary
    if only_a_holder and not children and not has_error(node.diagnostics):
        return None
    return replace(node, children=children, diagnostics=_remarks(node.diagnostics, node))


def _without_mode(node: DiffNode) -> DiffNode:
    details: dict[str, Any] = dict(node.details)
    kept = [n for n, edit in enumerate(details.get("edits", ())) if edit["verb"] != "file.mode"]
    for name in details.keys() & {"edits", "sentences"}:
        details[name] = [details[name][n] for n in kept]
    if "unclaimed" in details:
        details["unclaimed"] = words.sentence(_without_mode_words(details["unclaimed"]))
    summary = words.sentence(_without_mode_words(node.summary))
    if not summary and node.action in ("move", "copy"):
        origin = next(source.path for source in node.sources if source.side == "from")
        summary = f"{'Moved' if node.action == 'move' else 'Copied'} from {origin}"
        node = replace(node, tags=node.tags - words.tags("move.modified"))
    return replace(node, summary=summary, details=details, tags=node.tags - {_MODE})


def _without_mode_words(summary: str) -> str:
    """Older changesets have no sentence for each edit, so the words themselves are taken out."""
    clauses = (clause for clause in summary.split("; ") if clause.lower() not in _MODE_WORDS)
    return "; ".join(clauses)


def _claim(claim: Claim) -> Claim | None:
    if claim.summary.endswith(tuple(f"): {said}" for said in _MODE_WORDS)):
        return None
    return replace(claim, summary=_without_mode_words(claim.summary))


def _remarks(remarks: Iterable[Diagnostic], node: DiffNode) -> tuple[Diagnostic, ...]:
    return tuple(
        replace(remark, message=_message(remark))
        for remark in remarks
        if remark.code not in _ABOUT_THE_CONFIG and _is_news(remark, node)
    )


def _message(remark: Diagnostic) -> str:
    if remark.code in _ENDING_IN_ADVICE:
        return remark.message.rpartition("; ")[0] or remark.message
    return _REWORDED.get(remark.code, remark.message)


def _is_news(remark: Diagnostic, node: DiffNode) -> bool:
    """False for a warning of a fault that this change is known not to have caused."""
    faults: Mapping[str, Mapping[str, int]] = node.details.get("key_faults", {})
    if counts := faults.get(_KEY_FAULTS.get(remark.code, "")):
        return counts["after"] > counts["before"]
    if remark.code in _SHARD_FAULTS and (shards := node.details.get("shards")):
        reshaped = any("binoc.schema-change" in said.tags for said in statements(node))
        return reshaped or shards["before"] != shards["after"]
    return True
