"""Explain text by its lines."""

from __future__ import annotations

from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from binoc_vcs.rules import decoding
from binoc_vcs.rules.write import form
from binoc_vcs.rules.write.files import came_or_went
from binoc_vcs.rules.write.lines import Text, align, gaps, pick
from binoc_vcs.rules.write.unified import unified
from binoc_vcs.sdk import (
    MAX_EXAMPLES,
    VALUES,
    Block,
    Context,
    Descriptor,
    Edit,
    Example,
    Explanation,
    Extracted,
    Node,
    Pair,
    words,
)

if TYPE_CHECKING:
    from binoc_vcs.tables.read.cells import Indexes

_MAX_CHARS = 200


class TextWriter:
    descriptor = Descriptor(name="binoc.write.text", aspects=("diff",))

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        texts = _texts(pair)
        if not texts:
            return None
        scans = [text.scan() for text in texts]
        guesses = tuple(dict.fromkeys(g for text in texts for g in text.encoding.guesses))
        if len(texts) == 1:
            size = words.count(len(scans[0][0]), "line") if scans[0][0] else "empty"
            return Explanation("text", (came_or_went(pair, "file", size),))
        (old, old_form), (new, new_form) = scans
        partner = align(old, new)
        kept = int((partner >= 0).sum())
        counts = {"added": len(new) - kept, "removed": len(old) - kept}
        changed = any(counts.values())
        edits = form.changes(old_form, new_form, data_changed=changed)
        if not changed:
            edits = form.only(edits, "text identical")
            return Explanation("text", tuple(edits), diagnostics=guesses)
        summary = "; ".join(f"{words.count(n, 'line')} {what}" for what, n in counts.items() if n)
        tags = words.tags("content-changed", *(f"lines-{what}" for what, n in counts.items() if n))
        if texts[0].ink() == texts[1].ink():
            summary, tags = f"{summary} (spacing only)", tags | words.tags("whitespace-only-change")
        params = {f"lines_{what}": n for what, n in counts.items()}
        edit = Edit("text.change_lines", summary, params, tags)
        blocks = (_examples(texts, partner, len(new)),) if context.shows_values(pair) else ()
        return Explanation("text", (edit, *edits), blocks=blocks, diagnostics=guesses)

    def extract(self, pair: Pair, aspect: str, context: Context) -> Extracted | None:
        texts = _texts(pair)
        return (line.encode() for line in unified(pair, texts)) if texts else None


def _texts(pair: Pair) -> list[Text]:
    def text(node: Node) -> Text | None:
        encoding = decoding.detect(node.item) if node.item.kind == "file" else None
        return Text(node.item, encoding) if encoding else None

    found = list(filter(None, map(text, pair.nodes)))
    return found if len(found) == len(pair.nodes) else []


def _examples(texts: list[Text], partner: Indexes, count: int) -> Block:
    total, places = 0, list[tuple[int | None, int | None]]()
    for i, i_end, j, j_end in gaps(partner, count):
        total += max(i_end - i, j_end - j)
        if room := MAX_EXAMPLES - len(places):
            places += islice(zip_longest(range(i, i_end), range(j, j_end)), room)
    old, new = (pick(text, {p[side] for p in places}) for side, text in enumerate(texts))
    examples = []
    for a, b in places:
        at = f"old line {(a or 0) + 1:,}" if b is None else f"line {b + 1:,}"
        examples.append(Example({"at": at}, *words.focus_given(old.get(a), new.get(b), _MAX_CHARS)))
    return Block("lines", VALUES, "Changed", total, tuple(examples), ("diff",))
