"""Fit points and their details into a number of lines."""

from __future__ import annotations

from collections.abc import Sequence

from binoc_vcs.frozen import frozen
from binoc_vcs.renderers.changelog.details import LINE_CHARS, Detail
from binoc_vcs.renderers.changelog.points import Bullet
from binoc_vcs.sdk import words

_HEADING_LINES = 2
"""A heading, and the blank line above it."""


@frozen
class Fit:
    shown: Sequence[tuple[Bullet, Sequence[str]]]
    """Each point with the lines beneath it."""
    left_out: Sequence[Bullet]
    bare: Sequence[Bullet]
    """The points that are shown without any of their details."""


def fit(points: Sequence[Bullet], room: int) -> Fit:
    """The points come by weight. Up to half the room is kept for the details of the weightiest."""
    leading = next((p for p in points if p.details and not p.secondary), None)
    reserved = min(room // 2, len(_packed(leading.details))) if leading else 0
    ranked = sorted(points, key=lambda point: (not point.urgent, point.secondary))
    kept: list[Bullet] = []
    for point in ranked:
        if _cost([*kept, point]) <= room - reserved or not kept:
            kept.append(point)
        else:
            break
    chosen = set(map(id, kept))
    kept = [point for point in points if id(point) in chosen]
    shares = _shares(kept, room - _cost(kept))
    shown = [(point, _lines(point.details, n)) for point, n in zip(kept, shares, strict=True)]
    bare = [point for point, lines in shown if point.details and not lines]
    return Fit(shown, [point for point in points if id(point) not in chosen], bare)


def _cost(points: Sequence[Bullet]) -> int:
    """The lines that points take with their headings. A list without one needs only the blank."""
    return len(points) + sum(_HEADING_LINES if h else 1 for h in {p.heading for p in points})


def _shares(points: Sequence[Bullet], room: int) -> list[int]:
    """Deal out lines in turns: until all is mentioned, and then until all is told in full.

    The weightiest point is served first, and exports last.
    """
    shares = [0] * len(points)
    mention = [0 if p.secondary else len(_packed(p.details)) for p in points]
    full = [0 if p.secondary else len(p.details) for p in points]
    hint = [min(1, len(point.details)) for point in points]
    leading = next((n for n, lines in enumerate(mention) if lines), None)
    first = [lines * (n == leading) for n, lines in enumerate(mention)]
    for wanted in (first, mention, hint, full, [len(_packed(point.details)) for point in points]):
        while room > 0 and (
            hungry := [n for n, want in enumerate(wanted) if shares[n] < want][:room]
        ):
            room -= len(hungry)
            for n in hungry:
                shares[n] += 1
    return shares


def _lines(details: Sequence[Detail], room: int) -> list[str]:
    """As many in full as leave room to mention the others."""
    for alone in range(min(room, len(details)), -1, -1):
        shared = _packed(details[alone:])
        if alone + len(shared) <= room:
            return [*(detail.full for detail in details[:alone]), *_joined(shared, bool(alone))]
    lines = _joined(shared[:room], False)
    if lines:
        lines[-1] += f"; and {words.count(sum(map(len, shared[room:])), 'more change')}"
    return lines


def _packed(details: Sequence[Detail]) -> list[list[Detail]]:
    lines: list[list[Detail]] = []
    for detail in details:
        if lines and sum(len(d.brief or d.full) for d in (*lines[-1], detail)) <= LINE_CHARS:
            lines[-1].append(detail)
        else:
            lines.append([detail])
    return lines


def _joined(lines: Sequence[Sequence[Detail]], follows: bool) -> list[str]:
    return [
        line[0].full
        if len(line) == 1
        else ("Also: " if follows or n else "") + "; ".join(d.brief or d.full for d in line)
        for n, line in enumerate(lines)
    ]
