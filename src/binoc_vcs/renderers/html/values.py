"""Cut values into runs of text, so that what differs and what is invisible can be seen."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from os.path import commonprefix
from typing import Literal, NamedTuple
from unicodedata import combining, normalize

from rapidfuzz.distance import Indel

from binoc_vcs.sdk import words
from binoc_vcs.sdk.previews import Described, Value

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*(?!\w)|[\w\u0300-\u036f]+|.", re.DOTALL)
_OUTER_SPACES = re.compile(r"(\A +| +\Z)")
_LAYOUT = "\n\t\u200c\u200d"
"""Line breaks, tabs and joiners shape a text, so they are spelled out only where they changed."""
_CONTEXT = 40
"""So many characters stay in sight on either side of an edit."""
_MAX_TOKENS = 5000
"""Matching takes the square of this. In longer texts, one mark spans all the edits."""
_MIN_SHARED = 0.3
"""Two texts with a smaller share of characters in common are not versions of one wording."""


class TextRun(NamedTuple):
    text: str
    style: Literal["", "note", "space", "gap"] = ""
    """A note is not in the data. A gap is far from any edit, and is folded away."""
    differs: bool = False


Drawn = str | list[TextRun]
_Piece = tuple[str, str, bool]
"""A stretch of the old text, the stretch of the new one that answers to it, and if they differ."""


def text_of(value: Value) -> str:
    return value.text if isinstance(value, Described) else value or ""


def plain(value: Value) -> Drawn:
    """A value that did not change."""
    if isinstance(value, Described):
        return [TextRun(words.visible(value.description), "note")]
    if not value or (value.isprintable() and value == value.strip()):
        return value or ""
    return list(_spaced(value, differs=False))


def contrast(old: Value, new: Value) -> tuple[Drawn, Drawn]:
    """Both versions of a value, with every part that differs marked."""
    if isinstance(old, Described) and isinstance(new, Described) and old[1:] == new[1:]:
        old, new = old.text, new.text
    if not (old and new and isinstance(old, str) and isinstance(new, str)):
        return alone(old), alone(new)
    look_alike = normalize("NFC", old) == normalize("NFC", new)
    pieces = _pieces(old, new)
    return _runs(pieces, 0, look_alike), _runs(pieces, 1, look_alike)


def alone(value: Value) -> Drawn:
    """A version that has no text to be compared with."""
    return plain(value) or [TextRun("missing" if value is None else "blank", "note")]


def _pieces(old: str, new: str) -> list[_Piece]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    if len(before) == len(after) == 1:
        return _within_word(old, new)
    if min(len(before), len(after)) > _MAX_TOKENS:
        return _by_ends(old, new)
    steps = [
        ("".join(before[s.src_start : s.src_end]), "".join(after[s.dest_start : s.dest_end]), s.tag)
        for s in Indel.opcodes(before, after)
    ]
    pieces: list[_Piece] = []
    marked = ((_differs(n, step, len(steps)), step) for n, step in enumerate(steps))
    for differs, group in groupby(marked, itemgetter(0)):
        was, now, _ = map("".join, zip(*(step for _, step in group), strict=True))
        pieces += _within_word(was, now) if differs else [(was, now, False)]
    shared = sum(len(was) for was, _, differs in pieces if not differs)
    return pieces if shared >= _MIN_SHARED * min(len(old), len(new)) else [(old, new, True)]


def _differs(place: int, step: tuple[str, str, str], count: int) -> bool:
    """One space between two edits joins them, or a new phrase would be marked word by word."""
    return step[2] != "equal" or (step[0] == " " and 0 < place < count - 1)


def _within_word(old: str, new: str) -> list[_Piece]:
    """Narrow an edit to its letters, if they only came or went, or if half of the word stays."""
    pieces = _by_ends(old, new)
    shared = len(pieces[0][0]) + len(pieces[2][0])
    accent_cut_off = any(combining(text[0]) for piece in pieces[1:] for text in piece[:2] if text)
    narrow = shared == min(len(old), len(new)) or 2 * shared >= max(len(old), len(new))
    return pieces if narrow and not accent_cut_off else [(old, new, True)]


def _by_ends(old: str, new: str) -> list[_Piece]:
    start = commonprefix([old, new])
    end = commonprefix([old[len(start) :][::-1], new[len(start) :][::-1]])[::-1]
    was, now = (text[len(start) : len(text) - len(end)] for text in (old, new))
    return [(start, start, False), (was, now, True), (end, end, False)]


def _runs(pieces: list[_Piece], side: int, look_alike: bool) -> list[TextRun]:
    runs: list[TextRun] = []
    pieces = [piece for piece in pieces if piece[0] or piece[1]]
    for n, piece in enumerate(pieces):
        text, differs = piece[1] if side else piece[0], piece[2]
        if differs and look_alike and not text.isascii():
            runs.append(TextRun(ascii(text)[1:-1], "note", True))
        elif differs and len(pieces) > 1 and text.strip(" "):
            runs += _spelled(text, differs=True)
        elif differs:
            runs += _spaced(text, differs=True)
        else:
            runs += _context(text, after_edit=n > 0, before_edit=n < len(pieces) - 1)
    return runs


def _context(text: str, *, after_edit: bool, before_edit: bool) -> Iterator[TextRun]:
    start, end = _CONTEXT * after_edit, len(text) - _CONTEXT * before_edit
    if end - start <= _CONTEXT:
        yield from _spelled(text, differs=False)
        return
    yield from _spelled(text[:start], differs=False)
    yield TextRun("".join(run.text for run in _spelled(text[start:end], differs=False)), "gap")
    yield from _spelled(text[end:], differs=False)


def _spaced(text: str, *, differs: bool) -> Iterator[TextRun]:
    for n, part in enumerate(_OUTER_SPACES.split(text)):
        yield from [TextRun(part, "space", differs)] if n % 2 else _spelled(part, differs=differs)


def _spelled(text: str, *, differs: bool) -> Iterator[TextRun]:
    if text.isprintable():
        yield from [TextRun(text, "", differs)] * bool(text)
        return
    for seen, group in groupby(text, lambda c: c.isprintable() or (c in _LAYOUT and not differs)):
        part = "".join(group)
        yield TextRun(part, "", differs) if seen else TextRun(words.visible(part), "note", differs)
