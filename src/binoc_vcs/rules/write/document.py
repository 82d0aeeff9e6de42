"""Explain a document by the paths of its values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from binoc_vcs.rules import trees
from binoc_vcs.rules.write import form, lists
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
from binoc_vcs.sdk.data import DOCUMENT, TABLE

_ABSENT: Any = object()
_MAX_CHARS = 200
_MESSAGE_CHARS = 1000


class DocumentWriter:
    descriptor = Descriptor(name="binoc.write.document", formats=(DOCUMENT,))

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        documents = [found for node in pair.nodes if (found := context.artifact(node, DOCUMENT))]
        if len(documents) < 2:
            return None
        kind = documents[1].producer.rpartition(".")[2]
        changes = Changes()
        changes.compare("$", documents[0].value, documents[1].value)
        if not changes.counts:
            edits = form.only([], "values identical", "layout or comments changed")
            return Explanation(kind, tuple(edits), tags=words.tags("document-serialization-change"))
        tags = words.tags("content-changed", "document-value-change")
        edit = Edit("document.change", changes.summary(), dict(changes.counts), tags)
        return Explanation(
            kind,
            (*_lost_records(pair, documents, context), edit),
            blocks=(changes.block("Changed"),) * context.shows_values(pair),
        )


def _lost_records(pair: Pair, documents: Sequence[Artifact], context: Context) -> list[Edit]:
    """A table that gave way to something far smaller, such as a server's error message."""
    old, new = (context.artifact(node, TABLE) for node in pair.nodes)
    if not old or not old.data or new:
        return []
    before, after = (trees.canonical(document.value) for document in documents)
    if len(after) > min(len(before), _MESSAGE_CHARS) or "[{" in after:
        return []
    return [
        Edit(
            "document.records_gone", "the list of records is gone", tags=words.tags("table-emptied")
        )
    ]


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
            self._note(
                "added" if old is _ABSENT else "removed" if new is _ABSENT else "changed",
                path,
                old,
                new,
            )

    def summary(self) -> str:
        kinds = [
            kind for kind in ("changed", "added", "removed", "reordered") if kind in self.counts
        ]
        return "; ".join(
            f"{words.count(self.counts[k], 'list' if k == 'reordered' else 'value')} {k}"
            for k in kinds
        )

    def block(self, label: str) -> Block:
        return Block("values", VALUES, label, self.counts.total(), tuple(self.examples))

    def _compare_fields(self, path: str, old: dict[str, Any], new: dict[str, Any]) -> None:
        element = isinstance(old, trees.Element) and isinstance(new, trees.Element)
        for key in old | new:
            step = (
                f".{key}"
                if str(key).replace("@", "").replace("-", "_").isidentifier()
                else f"[{key!r}]"
            )
            inner = path if element and key == "#text" else path + step
            a, b = old.get(key, _ABSENT), new.get(key, _ABSENT)
            if element and isinstance(a if b is _ABSENT else b, list):
                a, b = old.get(key, []), new.get(key, [])
                self._compare_items(inner, a, b, indexed=max(len(a), len(b)) > 1)
            else:
                self.compare(inner, a, b)
        before, after = (getattr(side, "order", []) for side in (old, new))
        if before != after and sorted(before) == sorted(after):
            self._note("reordered", path, "one order", "another order")

    def _compare_items(
        self, path: str, old: Sequence[Any], new: Sequence[Any], *, indexed: bool
    ) -> None:
        def place(number: int) -> str:
            return f"{path}[{number}]" if indexed else path

        if len(old) == len(new) == 1:
            return self.compare(place(0), old[0], new[0])
        same, edited = lists.match(old, new)
        partner = same | edited
        for i, item in enumerate(old):
            if i not in same:
                self.compare(
                    place(edited.get(i, i)), item, new[edited[i]] if i in edited else _ABSENT
                )
        for j in sorted(set(range(len(new))).difference(partner.values())):
            self.compare(place(j), _ABSENT, new[j])
        order = [partner[i] for i in sorted(partner)]
        if order != sorted(order):
            self._note("reordered", path, "one order", "another order")
        return None

    def _note(self, kind: str, path: str, old: Any, new: Any) -> None:
        self.counts[kind] += 1
        if len(self.examples) < MAX_EXAMPLES:
            texts = ["" if value is _ABSENT else trees.describe(value) for value in (old, new)]
            if texts[0] == texts[1]:
                texts = [trees.canonical(value) for value in (old, new)]
            before, after = words.focus(texts[0], texts[1], _MAX_CHARS)
            self.examples.append(
                Example(
                    {"at": path},
                    None if old is _ABSENT else before,
                    None if new is _ABSENT else after,
                )
            )
