"""Explain a document: its large lists of records as tables, and the rest by path."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from binoc_vcs.rules.parse.records import StreamedDocument
from binoc_vcs.rules.write import form, record_lists, values
from binoc_vcs.sdk import Artifact, Context, Descriptor, Edit, Explanation, Extracted, Pair, words
from binoc_vcs.sdk.data import DOCUMENT, TABLE, documents, records
from binoc_vcs.sdk.data.artifacts import text
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.tables.nested.differences import ABSENT

if TYPE_CHECKING:
    from binoc_vcs.rules.write.document_tables import InnerTable
    from binoc_vcs.sdk.previews import Allowance, Tables

_Told = list[tuple["InnerTable", Explanation]]
_MESSAGE_CHARS = 1000
"""A document that is shorter than this may be a server's error message."""
_CHANGED = words.tags("content-changed", "document-value-change")
_RESAVED = words.tags("document-serialization-change")


class DocumentWriter:
    descriptor = Descriptor(
        name="binoc.write.document", formats=(DOCUMENT,), aspects=("fields_changed",)
    )

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        if len(parsed := _parsed(pair, context)) < 2:
            return None
        tables, rest = _split(pair, parsed, context)
        tolerance = settings_in(context.dataset(), pair.node).tolerance
        changes = values.Changes(tolerance)
        changes.compare("$", *rest)
        parts = [told for _, told in tables]
        edits = [*_lost_records(pair, parsed, context), *(e for part in parts for e in part.edits)]
        edits += _value_edits(changes, beside=bool(parts))
        if not edits:
            edits = form.only([], "values identical", "layout or comments changed")
            return Explanation(_kind(parsed), tuple(edits), tags=_RESAVED)
        blocks = [block for part in parts for block in part.blocks]
        if changes.counts and context.shows_values(pair):
            blocks.append(changes.block("Changed", "fields_changed"))
        return Explanation(
            _kind(parsed),
            tuple(edits),
            _details(parts, changes),
            tuple(blocks),
            tuple(remark for part in parts for remark in part.diagnostics),
            (_CHANGED if parts else frozenset[str]()).union(*(part.tags for part in parts)),
        )

    def extract(self, pair: Pair, aspect: str, context: Context) -> Extracted | None:
        parsed = _parsed(pair, context)
        return _fields_changed(pair, parsed, context) if len(parsed) == 2 else None

    def preview(self, pair: Pair, allowance: Allowance, context: Context) -> Tables:
        from binoc_vcs.rules.table.preview import preview

        tables, _ = _split(pair, _parsed(pair, context), context)
        return {t.name: preview(t.pair, *t.tables, allowance, context) for t, _ in tables}


def same_document(pair: Pair, context: Context) -> bool:
    """False only if both sides are documents of one format, and their values differ."""
    old, new = (context.artifact(node, DOCUMENT) for node in pair.nodes)
    if isinstance(old, StreamedDocument) and isinstance(new, StreamedDocument):
        marks = [(t.about, t.type_digest and t.type_digest()) for t in (old.table, new.table)]
        if marks[0] == marks[1]:
            return True
    return not (old and new and old.producer == new.producer) or old.value == new.value


def as_document(told: Explanation, pair: Pair, context: Context) -> Explanation:
    """An object of records is told as a table, and keeps the type and tags of a document."""
    parsed = _parsed(pair, context)
    if len(parsed) < 2:
        return told
    same = parsed[0].value == parsed[1].value
    return replace(told, item_type=_kind(parsed), tags=told.tags | (_RESAVED if same else _CHANGED))


def _parsed(pair: Pair, context: Context) -> list[Artifact]:
    return [found for node in pair.nodes if (found := context.artifact(node, DOCUMENT))]


def _kind(parsed: Sequence[Artifact]) -> str:
    return parsed[1].producer.rpartition(".")[2]


def _split(pair: Pair, parsed: Sequence[Artifact], context: Context) -> tuple[_Told, list[Any]]:
    """The tables that changed with what is said of each, and the rest of both versions."""
    versions = [document.value for document in parsed]
    lists = record_lists.changed(*versions)
    if not (lists or any(map(record_lists.grouping, versions))):
        return [], versions
    from binoc_vcs.rules.write import document_tables  # numpy is slow to import

    found = document_tables.find(pair, versions, lists, _kind(parsed).upper(), context)
    tables = [(inner, told) for inner in found if (told := document_tables.explain(inner, context))]
    rest = [
        record_lists.without(version, {inner.places[n]: inner.rest[n] for inner, _ in tables})
        for n, version in enumerate(versions)
    ]
    if any(inner.places[0] != inner.places[1] for inner, _ in tables):
        rest = list(map(records.around, rest))
    return tables, rest


def _value_edits(changes: values.Changes, *, beside: bool) -> Iterator[Edit]:
    if changes.counts:
        summary = f"{'elsewhere: ' * beside}{changes.summary()}"
        yield Edit("document.change", summary, dict(changes.counts), _CHANGED)
    if spared := changes.within_tolerance:
        numbers = words.count(spared, "more number" if changes.counts else "number")
        summary = f"{numbers} {'differs' if spared == 1 else 'differ'} only within the tolerance"
        yield Edit("document.within_tolerance", summary, {"count": spared})


def _details(parts: Sequence[Explanation], changes: values.Changes) -> dict[str, Any]:
    details: dict[str, Any] = {}
    for name in ("table", "tables", "fields"):
        if merged := {k: v for part in parts for k, v in part.details.get(name, {}).items()}:
            details[name] = merged
    if changes.tolerance:
        spared = (part.details["cells_within_tolerance"] for part in parts)
        details["cells_within_tolerance"] = changes.within_tolerance + sum(spared)
    return details


def _lost_records(pair: Pair, parsed: Sequence[Artifact], context: Context) -> list[Edit]:
    """A table that gave way to something far smaller, such as a server's error message."""
    old, new = (context.artifact(node, TABLE) for node in pair.nodes)
    if not old or not old.data or new:
        return []
    was, now = (document.value for document in parsed)
    if isinstance(old.value, records.NamedRecords) and isinstance(now, dict) and now.keys() & was:
        return []  # too few are left to be a table
    before, after = documents.canonical(was), documents.canonical(now)
    if len(after) > min(len(before), _MESSAGE_CHARS) or "[{" in after:
        return []
    tags = words.tags("table-emptied")
    return [Edit("document.records_gone", "the list of records is gone", tags=tags)]


def _fields_changed(
    pair: Pair, parsed: Sequence[Artifact], context: Context
) -> Iterator[Sequence[str | None]]:
    from binoc_vcs.rules.write.document_tables import fields_changed
    from binoc_vcs.tables.nested.cells import cell_of

    yield "record", "field", "action", "old_value", "new_value"
    tables, rest = _split(pair, parsed, context)
    for inner, _ in tables:
        yield from fields_changed(inner, context)
    changes = values.Changes(settings_in(context.dataset(), pair.node).tolerance)
    for difference in changes.differences(*rest):
        both = (v if v is ABSENT else documents.plain(v) for v in (difference.old, difference.new))
        old, new = (text(cell_of(value)) for value in both)
        yield values.path("$", difference), difference.path, difference.action, old, new
