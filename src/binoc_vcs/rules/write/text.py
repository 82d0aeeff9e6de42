"""Explain text by its lines. Only a hash of each line is held, so any size will do."""

from __future__ import annotations

import hashlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from binoc_vcs.rules import decoding
from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.rules.write import form
from binoc_vcs.rules.write.files import came_or_went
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
    Item,
    Node,
    Pair,
    words,
)

if TYPE_CHECKING:
    from binoc_vcs.tables.cells import Indexes

_PIECE = 1 << 20
_MAX_CHARS = 200
_CONTEXT = 3
Gap = tuple[int, int, int, int]


@dataclass(frozen=True)
class Text:
    item: Item
    encoding: Encoding

    def lines(self) -> Iterator[str]:
        with self.encoding.open(self.item) as stream:
            yield from stream

    def ink(self) -> bytes:
        """A hash of everything but whitespace."""
        digest = hashlib.sha256()
        with self.encoding.open(self.item) as stream:
            while chunk := stream.read(_PIECE):
                digest.update(chunk.encode().translate(None, b" \t\r\n"))
        return digest.digest()

    def scan(self) -> tuple[array[int], dict[str, str]]:
        """A hash of each line without its end, and the form."""
        hashes, carried, last = array("q"), "", ""
        crlf = cr = lf = 0
        with self.encoding.open(self.item) as stream:
            while chunk := stream.read(_PIECE):
                while chunk.endswith("\r") and (more := stream.read(1)):
                    chunk += more
                crlf, cr, lf = (
                    crlf + chunk.count("\r\n"),
                    cr + chunk.count("\r"),
                    lf + chunk.count("\n"),
                )
                *lines, carried = (carried + chunk.replace("\r\n", "\n").replace("\r", "\n")).split(
                    "\n"
                )
                hashes.extend(
                    map(
                        hash,
                        lines if len(lines[:1] and lines[0]) <= _PIECE else map(_folded, lines),
                    )
                )
                carried, last = _folded(carried), chunk[-1]
        if carried:
            hashes.append(hash(carried))
        ending = {"final-newline": "present" if last in "\r\n" else "absent"}
        return hashes, self.encoding.form | decoding.line_ending(crlf, cr, lf) | ending


def _folded(line: str) -> str:
    """Stand a hash in for each whole piece of a vast line, alike however the line was read."""
    while len(line) > _PIECE:
        line = str(hash(line[:_PIECE])) + line[_PIECE:]
    return line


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
        partner = _align(old, new)
        kept = int((partner >= 0).sum())
        counts = {"added": len(new) - kept, "removed": len(old) - kept}
        changed = any(counts.values())
        edits = form.changes(old_form, new_form, data_changed=changed)
        if not changed:
            return Explanation(
                "text", tuple(form.only(edits, "text identical")), diagnostics=guesses
            )
        summary = "; ".join(f"{words.count(n, 'line')} {what}" for what, n in counts.items() if n)
        tags = words.tags("content-changed", *(f"lines-{what}" for what, n in counts.items() if n))
        if texts[0].ink() == texts[1].ink():
            summary, tags = f"{summary} (spacing only)", tags | words.tags("whitespace-only-change")
        edit = Edit(
            "text.change_lines", summary, {f"lines_{what}": n for what, n in counts.items()}, tags
        )
        blocks = (_examples(texts, partner, len(new)),) if context.shows_values(pair) else ()
        return Explanation("text", (edit, *edits), blocks=blocks, diagnostics=guesses)

    def extract(self, pair: Pair, aspect: str, context: Context) -> Extracted | None:
        texts = _texts(pair)
        return (line.encode() for line in _unified(pair, texts)) if texts else None


def _texts(pair: Pair) -> list[Text]:
    def text(node: Node) -> Text | None:
        encoding = decoding.detect(node.item) if node.item.kind == "file" else None
        return Text(node.item, encoding) if encoding else None

    found = list(filter(None, map(text, pair.nodes)))
    return found if len(found) == len(pair.nodes) else []


def _align(old: array[int], new: array[int]) -> Indexes:
    import numpy as np

    from binoc_vcs.tables import sequences

    return sequences.align(np.frombuffer(old, np.uint64), np.frombuffer(new, np.uint64))


def _gaps(partner: Indexes, count: int) -> Iterator[Gap]:
    from binoc_vcs.tables import joins, sequences

    return sequences.gaps(*joins.pairs(partner), len(partner), count)


def _examples(texts: list[Text], partner: Indexes, count: int) -> Block:
    total, places = 0, list[tuple[int | None, int | None]]()
    for i, i_end, j, j_end in _gaps(partner, count):
        total += max(i_end - i, j_end - j)
        if len(places) < MAX_EXAMPLES:
            places += islice(
                zip_longest(range(i, i_end), range(j, j_end)), MAX_EXAMPLES - len(places)
            )
    old, new = (_pick(text, {p[side] for p in places}) for side, text in enumerate(texts))
    examples = []
    for a, b in places:
        before, after = words.focus(old.get(a, ""), new.get(b, ""), _MAX_CHARS)
        at = f"old line {(a or 0) + 1:,}" if b is None else f"line {b + 1:,}"
        examples.append(
            Example({"at": at}, None if a is None else before, None if b is None else after)
        )
    return Block("lines", VALUES, "Changed", total, tuple(examples), ("diff",))


def _pick(text: Text, numbers: set[int | None]) -> dict[int | None, str]:
    """Some lines by number, each cut to one piece."""
    found: dict[int | None, str] = {}
    number, wanted = 0, numbers - {None}
    with text.encoding.open(text.item) as stream:
        while len(found) < len(wanted) and (piece := stream.readline(_PIECE)):
            if number in wanted:
                found.setdefault(number, piece.rstrip("\r\n"))
            number += piece.endswith(("\n", "\r"))
    return found


def _unified(pair: Pair, texts: list[Text]) -> Iterator[str]:
    """A unified diff. Line ends are no difference here, as they are none in the counts."""
    sides = [texts[0] if pair.left else None, texts[-1] if pair.right else None]
    old, new = (side.scan()[0] if side else array("q") for side in sides)
    a, b = (
        (line.rstrip("\r\n") + "\n" for line in (side.lines() if side else ())) for side in sides
    )
    yield f"--- {'a/' + pair.left.path if pair.left else '/dev/null'}\n"
    yield f"+++ {'b/' + pair.right.path if pair.right else '/dev/null'}\n"
    hunks: list[list[Gap]] = []
    for gap in _gaps(_align(old, new), len(new)):
        if not hunks or gap[0] - hunks[-1][-1][1] > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(gap)
    at_old = at_new = 0
    for hunk in hunks:
        lead, trail = min(_CONTEXT, hunk[0][0]), min(_CONTEXT, len(old) - hunk[-1][1])
        start, end = hunk[0][0] - lead, hunk[-1][1] + trail
        spans = (start, end - start), (hunk[0][2] - lead, hunk[-1][3] + trail - hunk[0][2] + lead)
        yield "@@ -{} +{} @@\n".format(*(f"{first + bool(n)},{n}" for first, n in spans))
        next(islice(a, start - at_old, start - at_old), None)
        at_old = start
        for i, i_end, j, j_end in hunk:
            yield from (" " + line for line in islice(a, i - at_old))
            yield from ("-" + line for line in islice(a, i_end - i))
            yield from ("+" + line for line in islice(b, j - at_new, j_end - at_new))
            at_old, at_new = i_end, j_end
        yield from (" " + line for line in islice(a, trail))
        at_old = end
