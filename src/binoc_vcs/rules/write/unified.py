"""The `diff` aspect of a text."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from itertools import islice

from binoc_vcs.rules.write.lines import Gap, Text, align, gaps
from binoc_vcs.sdk import Pair

_CONTEXT = 3


def _lines(text: Text | None) -> Iterator[str]:
    return (line.rstrip("\r\n") + "\n" for line in (text.lines() if text else ()))


def unified(pair: Pair, texts: list[Text]) -> Iterator[str]:
    """A unified diff. Line ends are no difference here, as they are none in the counts."""
    sides = [texts[0] if pair.left else None, texts[-1] if pair.right else None]
    old, new = (side.scan()[0] if side else array("q") for side in sides)
    a, b = map(_lines, sides)
    yield f"--- {'a/' + pair.left.path if pair.left else '/dev/null'}\n"
    yield f"+++ {'b/' + pair.right.path if pair.right else '/dev/null'}\n"
    hunks: list[list[Gap]] = []
    for gap in gaps(align(old, new), len(new)):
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
