"""The Markdown beneath the heading of a release or a commit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from binoc_vcs.renderers.changelog import closing, fitting, opening, points, stories
from binoc_vcs.renderers.changelog.points import Bullet
from binoc_vcs.renderers.wording import bold
from binoc_vcs.sdk import Report, Section, words
from binoc_vcs.sdk.words import markdown as escape

MAX_LINES = 30
"""With its heading and its blank lines. That is a screenful, and more is not read."""
_PARAGRAPH_LINES = 2
_NAMED_FILES = 4


def paragraphs(section: Section, report: Report) -> Iterator[str]:
    found = stories.of(section.changeset, report)
    above = [f"*{escape(section.notice)}*"] if section.notice else []
    if (report.by_action and found.told) or not (found.told or section.notice):
        above.append(escape(opening.of(found.told)))
    room = MAX_LINES - 1 - _PARAGRAPH_LINES * (len(above) + 1)
    fit = fitting.fit(points.of(found.told, report), room)
    yield from above
    order = [*(group.heading for group in report.groups), *stories.HEADINGS]
    for heading in dict.fromkeys([*order, *(point.heading for point, _ in fit.shown)]):
        if shown := [(point, lines) for point, lines in fit.shown if point.heading == heading]:
            shown.sort(key=lambda both: not both[0].urgent)
            title = [f"### {escape(heading)}"] if heading else []
            yield "\n".join([*title, *(line for both in shown for line in _bullet(*both))])
    if last := closing.of(found, fit):
        yield f"*{escape(last)}*"


def _bullet(point: Bullet, lines: Sequence[str]) -> Iterator[str]:
    subject = words.series(map(bold, point.paths), _NAMED_FILES)
    subject += f" ({escape(point.extent)})" if point.extent else ""
    yield f"- {subject}: {escape(point.text)}" if subject else f"- {escape(point.text)}"
    yield from (f"  - {escape(line)}" for line in lines)
