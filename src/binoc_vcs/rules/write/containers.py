"""Folders, archives, workbooks and databases: what is not said by their children."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from binoc_vcs.rules.pair.containers import RESHAPED
from binoc_vcs.rules.parse.sqlite import database as sqlite
from binoc_vcs.rules.write import form
from binoc_vcs.rules.write.files import came_or_went
from binoc_vcs.sdk import Context, Descriptor, Edit, Explanation, Node, Pair, words
from binoc_vcs.sdk.data import COLLECTION

_UNSEEN = {
    "workbook": "a formula, a style or a property",
    "database": "its storage or a constraint",
}


class ContainerWriter:
    descriptor = Descriptor(name="binoc.write.container")

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        if pair.members is None:
            return None
        noun = _noun(pair.node, context)
        item_type = {"folder": "directory"}.get(noun, noun)
        if not pair.link:
            size = words.count(pair.members, "file")
            if pair.node.item.partial:
                size += " in scope"
            return Explanation(item_type, (came_or_went(pair, noun, size),))
        return Explanation(item_type, _reshaped(pair, context))


class CollectionWriter:
    descriptor = Descriptor(name="binoc.write.collection", formats=(COLLECTION,))

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        if pair.members is None:
            return None
        noun = _noun(pair.node, context)
        if not pair.link:
            size = words.count(pair.members, "sheet" if noun == "workbook" else "table")
            return Explanation(noun, (came_or_went(pair, noun, size),))
        unseen = form.unseen(_UNSEEN.get(noun, "something else"))
        return Explanation(noun, _reshaped(pair, context), otherwise=tuple(unseen))


class SqliteWriter:
    """Adds indexes, views and triggers. Other collections have none, so it declines them."""

    descriptor = Descriptor(name="binoc.write.sqlite", formats=(COLLECTION,))

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        found = filter(None, (context.artifact(node, COLLECTION) for node in pair.nodes))
        schemas = [artifact.value.objects for artifact in found if artifact.producer == sqlite.NAME]
        if len(schemas) < 2 or not (explanation := CollectionWriter().write(pair, context)):
            return None
        return replace(explanation, edits=(*explanation.edits, *_schema_edits(*schemas)))


def _schema_edits(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[Edit]:
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) != new.get(name):
            change = "added" if name not in old else "removed" if name not in new else "redefined"
            kind, _, called = name.partition(" ")
            summary = f"{kind} {words.quote(called)} {change}"
            params = {"change": change, kind: called}
            yield Edit("sqlite.schema", summary, params, words.tags("schema-change"))


def _noun(node: Node, context: Context) -> str:
    if node.item.kind == "folder":
        return "folder"
    collection = context.artifact(node, COLLECTION)
    return str(collection.value) if collection else "archive"


def _reshaped(pair: Pair, context: Context) -> tuple[Edit, ...]:
    if not (pair.link and pair.link.action == RESHAPED):
        return ()
    old = pair.link.left
    summary = f"converted from the {_noun(old, context)} {old.path}"
    return (Edit("container.reshape", summary, {"from": old.path}),)
