"""Turn stories into the points of a list: one for each story under each of its headings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from binoc_vcs.changeset.statements import Statement
from binoc_vcs.frozen import frozen
from binoc_vcs.renderers import outline
from binoc_vcs.renderers.changelog import details, fields
from binoc_vcs.renderers.changelog.details import LINE_CHARS, Detail
from binoc_vcs.renderers.changelog.stories import CHANGED, URGENT, Story
from binoc_vcs.sdk import Report, words

_ALL_NAMES_CHARS = 2400
"""The weightiest table names all the rows that came or went, if they fit in such a paragraph."""
_ROW_ASPECTS = {"tabular.add_rows": "rows_added", "tabular.remove_rows": "rows_removed"}
_TOLD_BY_FIELD = (
    "tabular.column_changed",
    "tabular.other_columns_changed",
    "tabular.busiest_row",
    "tabular.cells_filled",
    "tabular.cells_cleared",
)
_BLOCKS_OF_TABLES = ("instances", "rows_added", "rows_removed", "cells_changed")


@frozen
class Bullet:
    heading: str
    paths: Sequence[str]
    text: str
    details: Sequence[Detail] = ()
    extent: str = ""
    urgent: bool = False
    """Whether it is a breaking change or a warning, which is the last to be left out."""
    secondary: bool = False
    """Whether it tells of an export, whose details are the first to be left out."""


def of(stories: Sequence[Story], report: Report) -> list[Bullet]:
    """In the order of the stories. Files of which the very same is said share a point."""
    merged: dict[object, Bullet] = {}
    for story in stories:
        room = _ALL_NAMES_CHARS if story is stories[0] else LINE_CHARS
        for point in _points(_named(story, report, room), report):
            said = point.heading, point.text, tuple(point.details), point.extent
            earlier = merged.get(key := said if point.paths else len(merged))
            merged[key] = replace(point, paths=[*earlier.paths, *point.paths]) if earlier else point
    return list(merged.values())


def _points(story: Story, report: Report) -> Iterator[Bullet]:
    def heading(usual: str) -> str:
        if report.groups:
            return outline.group_of(story.tags, report)
        return usual if report.by_action else ""

    sorted_out: dict[str, list[tuple[str, Statement]]] = {}
    for usual, said in story.said:
        sorted_out.setdefault(heading(usual), []).append((usual, said))
    home = heading(CHANGED)
    if story.source or not story.fields:
        home = home if home in sorted_out else next(iter(sorted_out), home)
    if examples := _examples(story, report):
        sorted_out.setdefault(home, [])
    for name, said_there in sorted_out.items():
        yield _point(name, story, said_there, examples if name == home else [], report)


def _point(
    heading: str,
    story: Story,
    said: Sequence[tuple[str, Statement]],
    examples: Sequence[Detail],
    report: Report,
) -> Bullet:
    """The statements that fit on one line, and beneath it the others and the examples."""
    by_field = bool(examples and story.node and fields.is_listed(story.node))
    main: list[str] = []
    findings: list[str] = []
    for usual, statement in said:
        if statement.headline or (statement.verb and usual != CHANGED and not story.source):
            main.append(statement.text)
        elif report.verbosity != "summary" and not (by_field and statement.verb in _TOLD_BY_FIELD):
            findings.append(statement.text)
    if not main and findings:
        main.append(findings.pop(0))
    fit = min(len(main), details.fitting(["", *main], LINE_CHARS))  # all that start on the line
    if story.brief and (more := len(main) - fit + len(findings)):
        main, findings = [*main[:fit], f"and {words.count(more, 'more change')}"], []
        fit += 1
    beneath = [*(Detail(words.sentence(t), t) for t in (*main[fit:], *findings)), *examples]
    text = "; ".join(main[:fit])
    if not (text := words.sentence(text) if story.paths else text):  # a claim may open with a path
        text = beneath.pop(0).full if beneath else words.sentence(said[0][1].text)
    return Bullet(
        heading,
        story.paths,
        text,
        beneath,
        f"unlike {story.source}" if story.source else story.extent,
        urgent=any(usual in URGENT for usual, _ in said),
        secondary=bool(story.source),
    )


def _shows_examples(report: Report) -> bool:
    return report.verbosity != "summary" and report.max_examples > 0


def _examples(story: Story, report: Report) -> list[Detail]:
    if not (story.node and _shows_examples(report)):
        return []
    blocks = [block for block in story.node.detail_blocks if block.id not in _BLOCKS_OF_TABLES]
    said = [statement for _, statement in story.said]
    others = () if story.source else details.of_blocks(blocks, report)
    return [*details.of_fields(story.fields, said, report), *others]


def _named(story: Story, report: Report, room: int) -> Story:
    """With the names of the rows that came or went, in at most `room` characters each way."""

    def named(said: Statement) -> Statement:
        if not (story.node and (aspect := _ROW_ASPECTS.get(said.verb))):
            return said
        text, table = said.text, story.node.details.get("table", {})
        both_ways = table.get("rows_added") and table.get("rows_removed")
        if report.by_action and both_ways and "before" in said.params:
            text = text.rpartition(" (")[0]  # the totals also count what another heading tells
        if _shows_examples(report) and not story.brief:
            text += details.row_names(story.node, aspect, said.params.get("count", 0), room)
        return replace(said, text=text)

    return replace(story, said=[(heading, named(said)) for heading, said in story.said])
