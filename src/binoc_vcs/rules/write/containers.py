"""Folders, archives, workbooks and databases: what is not said by their children."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from binoc_vcs.rules.pair.containers import RESHAPED
from binoc_vcs.rules.parse.sqlite.database import Database
from binoc_vcs.rules.parse.workbook.sheets import WorkbookContents
from binoc_vcs.rules.write import form
from binoc_vcs.rules.write.files import came_or_went
from binoc_vcs.sdk import Context, Descriptor, Edit, Explanation, Node, Pair, words
from binoc_vcs.sdk.data import COLLECTION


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
        otherwise = _no_table_changed(context, _unread(*_values(pair, context)))
        return Explanation(noun, _reshaped(pair, context), otherwise=otherwise)


class SqliteWriter:
    """Adds indexes, views, triggers and settings. Other collections have none, so it declines."""

    descriptor = Descriptor(name="binoc.write.sqlite", formats=(COLLECTION,))

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        databases = [value for value in _values(pair, context) if isinstance(value, Database)]
        if len(databases) < 2 or not (explanation := CollectionWriter().write(pair, context)):
            return None
        return replace(explanation, edits=(*explanation.edits, *_database_edits(*databases)))


def _values(pair: Pair, context: Context) -> list[object]:
    return [found.value for node in pair.nodes if (found := context.artifact(node, COLLECTION))]


def _unread(old: object, new: object) -> str | None:
    """What may have changed between two collections, other than their tables and their storage."""
    if isinstance(old, Database) and isinstance(new, Database):
        return None
    if isinstance(old, WorkbookContents) and isinstance(new, WorkbookContents):
        if old.dialect != new.dialect:
            return "a formula, a style or a property"
        return None if new.unread_digest and old == new else new.unread
    return "something else"


def _no_table_changed(context: Context, unread: str | None) -> tuple[Edit, ...]:
    """What to say of a file whose tables are alike, given what may have changed unread."""
    tables = context.dataset().tables
    if any(settings.ignore_columns for settings in (tables.defaults, *tables.entries.values())):
        return (Edit("form.only", "the file changed, but no value that is compared did"),)
    return tuple(form.unseen(unread) if unread else form.only([], "data identical"))


def _database_edits(old: Database, new: Database) -> Iterator[Edit]:
    for name in sorted(old.objects.keys() | new.objects.keys()):
        before, after = old.objects.get(name), new.objects.get(name)
        if before != after:
            change = "redefined" if before and after else "added" if after else "removed"
            kind, _, called = name.partition(" ")
            summary = f"{kind} {words.quote(called)} {change}"
            params = {"change": change, kind: called}
            yield Edit("sqlite.schema", summary, params, words.tags("schema-change"))
    for name, number in new.settings.items():
        if (former := old.settings[name]) != number:
            summary = f"PRAGMA {name} changed from {former} to {number}"
            numbers = {"name": name, "from": former, "to": number}
            yield Edit("sqlite.setting", summary, numbers, words.tags("metadata-change"))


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
