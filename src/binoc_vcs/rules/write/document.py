"""Explain a document by the paths of its values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from binoc_vcs.rules.write import form
from binoc_vcs.sdk import (
    MAX_EXAMPLES,
    VALUES,
    Artifact,
    Block,
    Context,
    Descriptor,
    Edit,
    Example,
    Explanation,
    Pair,
    words,
)
from binoc_vcs.sdk.data import DOCUMENT, TABLE, documents
from binoc_vcs.tables.nested import lists

_ABSENT: Any = object()
_MAX_CHARS = 200
_MESSAGE_CHARS = 1000


class DocumentWriter:
    descriptor = Descriptor(name="binoc.write.document", formats=(DOCUMENT,))

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        parsed = [found for node in pair.nodes if (found := context.artifact(node, DOCUMENT))]
        if len(parsed) < 2:
            return None
        kind = parsed[1].producer.rpartition(".")[2]
        changes = Changes()
        changes.compare("$", parsed[0].value, parsed[1].value)
        if not changes.counts:
            edits = form.only([], "values identical", "layout or comments changed")
            return Explanation(kind, tuple(edits), tags=words.tags("document-serialization-change"))
        tags = words.tags("content-changed", "document-value-change")
        edit = Edit("document.change", changes.summary(), dict(changes.counts), tags)
        blocks = (changes.block("Changed"),) if context.shows_values(pair) else ()
        return Explanation(kind, (*_lost_records(pair, parsed, context), edit), blocks=blocks)


def _lost_records(pair: Pair, parsed: Sequence[Artifact], context: Context) -> list[Edit]:
    """A table that gave way to something far smaller, such as a server's error message."""
    old, new = (context.artifact(node, TABLE) for node in pair.nodes)
    if not old or not old.data or new:
        return []
    before, after = (documents.canonical(document.value) for document in parsed)
    if len(after) > min(len(before), _MESSAGE_CHARS) or "[{" in after:
        return []
    tags = words.tags("table-emptied")
    return [Edit("document.records_gone", "the list of records is gone", tags=tags)]


def same_document(pair: Pair, context: Context) -> bool:
    """False only if both sides are documents of one format, and their values differ."""
    old, new = (context.artifact(node, DOCUMENT) for node in pair.nodes)
    return not (old and new and old.producer == new.producer) or old.value == new.value


@dataclass
class Changes:
    """Exact counts by kind, and the first examples."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)

    def compare(self, path: str, old: Any, new: Any) -> None:
        if isinstance(old, dict) and isinstance(new, dict):
            self._compare_fields(path, old, new)
        elif isinstance(old, list) and isinstance(new, list):
            self._compare_items(path, old, new, indexed=True)
        elif old != new:
            kind = "added" if old is _ABSENT else "removed" if new is _ABSENT else "changed"
            self._note(kind, path, old, new)

    def summary(self) -> str:
        nouns = {"changed": "value", "added": "value", "removed": "value", "reordered": "list"}
        return "; ".join(
            f"{words.count(self.counts[kind], noun)} {kind}"
            for kind, noun in nouns.items()
            if kind in self.counts
        )

    def block(self, label: str) -> Block:
        return Block("values", VALUES, label, self.counts.total(), tuple(self.examples))

    def _compare_fields(self, path: str, old: dict[str, Any], new: dict[str, Any]) -> None:
        element = isinstance(old, documents.Element) and isinstance(new, documents.Element)
        for key in old | new:
            plain = str(key).replace("@", "").replace("-", "_").isidentifier()
            step = f".{key}" if plain else f"[{key!r}]"
            inner = path if element and key == "#text" else path + step
            a, b = old.get(key, _ABSENT), new.get(key, _ABSENT)
            if element and isinstance(a if b is _ABSENT else b, list):
                a, b = old.get(key, []), new.get(key, [])
                self._compare_items(inner, a, b, indexed=max(len(a), len(b)) > 1)
            else:
                self.compare(inner, a, b)
        before, after = (getattr(side, "order", []) for side in (old, new))
        if before != after and sorted(before) == sorted(after):
            self._note("reordered", path, before, after)

    def _compare_items(
        self, path: str, old: Sequence[Any], new: Sequence[Any], *, indexed: bool
    ) -> None:
        def place(number: int) -> str:
            return f"{path}[{number}]" if indexed else path

        same, edited = lists.match(old, new)
        partner = same | edited
        for i, item in enumerate(old):
            if i in edited:
                self.compare(place(edited[i]), item, new[edited[i]])
            elif i not in same:
                self.compare(place(i), item, _ABSENT)
        for j in sorted(set(range(len(new))).difference(partner.values())):
            self.compare(place(j), _ABSENT, new[j])
        order = [partner[i] for i in sorted(partner)]
        if order != sorted(order):
            self._note("reordered", path, old, new)

    def _note(self, kind: str, path: str, old: Any, new: Any) -> None:
        self.counts[kind] += 1
        if len(self.examples) < MAX_EXAMPLES:
            before, after = (None if v is _ABSENT else documents.describe(v) for v in (old, new))
            if before == after:
                before, after = documents.canonical(old), documents.canonical(new)
            self.examples.append(
                Example({"at": path}, *words.focus_given(before, after, _MAX_CHARS))
            )
