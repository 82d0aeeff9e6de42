"""Markdown that can be published as it is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from binoc_vcs.renderers import examples, outline, wording
from binoc_vcs.renderers.outline import Entry, Outline
from binoc_vcs.sdk import Block, Report, Section, forges, words
from binoc_vcs.sdk.words import markdown as escape

MARKER = "<!-- binoc-vcs:report -->"


def render(report: Report) -> str:
    if report.stat:
        report = replace(report, verbosity="summary", embedded=len(report.sections) == 1)
    if report.max_chars is None:
        return _document(report, [outline.outline(s.changeset, report) for s in report.sections])
    return _fitted(report, report.max_chars)


def _document(report: Report, outlines: list[Outline]) -> str:
    parts = ["# Changelog"] if report.changelog and not report.embedded else []
    for section, found in zip(report.sections, outlines, strict=False):
        parts += _section(section, found, report)
    if not report.sections:
        parts.append("No data changes.")
    return "\n\n".join(parts) + "\n"


def _section(section: Section, found: Outline, report: Report) -> Iterator[str]:
    title, level = escape(outline.title(section, "->")), "###" if report.changelog else "##"
    if report.changelog:
        title = f"[{title}]" if report.by_action and section.title else title
        yield f"## {title} - {section.date}" if section.date else f"## {title}"
    elif not report.embedded:
        yield f"# Changelog: {title}"
    if section.notice:
        yield f"*{escape(section.notice)}*"
    if found.claims:
        yield "Claims:"
        yield "\n".join(line for claim in found.claims for line in _entry(claim, report))
    elif not (report.changelog or report.embedded or report.stat or section.changeset.claims):
        yield "Claims: none"
    for heading, entries in found.groups.items():
        if heading or found.claims:
            yield f"{level} {escape(heading)}" if heading else "Changes:"
        yield "\n".join(line for entry in entries for line in _entry(entry, report))
    if not section.changeset.changed and not section.notice:
        yield "No data changes."
    yield from (f"*{escape(outline.remark(d, located=True))}*" for d in found.remarks)


def _entry(entry: Entry, report: Report) -> Iterator[str]:
    # A space beside the asterisks would undo the emphasis.
    name = re.sub(r" $", "&#x20;", escape(entry.path))
    extent = f" ({entry.extent})" if entry.extent else ""
    yield f"- **{name}**{extent}: {escape(entry.summary)}" if name else f"- {escape(entry.summary)}"
    yield from (f"  - {escape(fact)}" for fact in entry.facts)
    for block in entry.blocks:
        yield from _block(block, report.max_value_chars)
    if not report.stat:
        yield from (f"  - *{escape(outline.remark(remark))}*" for remark in entry.remarks)


def _block(block: Block, limit: int) -> Iterator[str]:
    lines = [escape(wording.line(block, line, limit)) for line in examples.lines(block)]
    label = escape(block.label or "Examples")
    if block.total_count > len(block.examples):
        label += f" ({len(block.examples)} of {block.total_count:,} shown)"
    elif len(lines) == 1:
        yield f"  - {label}: {lines.pop()}"
    if lines:
        yield f"  - {label}:"
        yield from (f"    - {line}" for line in lines)


def _fitted(report: Report, limit: int) -> str:
    """Drop the examples, then where things happened, and only then whole kinds of change.

    Those go from the end, and alarms are the last to go.
    """
    brief = replace(report, verbosity="summary")
    for trial, tight, omitted in (
        (report, False, ""),
        (brief, False, "examples and details"),
        (brief, True, "most files and all details"),
    ):
        outlines = [outline.outline(s.changeset, trial, tight=tight) for s in report.sections]
        if len(text := _comment(trial, outlines, omitted)) <= limit:
            return text
    every = sorted(
        (e for found in outlines for e in found.everything), key=lambda e: not e.alarming
    )
    # Without the title and its "Claims: none", which a dropped claim would make false.
    brief = replace(brief, embedded=any(found.claims for found in outlines))

    def first(count: int) -> str:
        kept = set(map(id, every[:count]))
        cut = [_only(found, kept) for found in outlines]
        while cut and not cut[-1].everything:
            cut.pop()
        omitted = f"{len(every) - count:,} of {words.count(len(every), 'change')}"
        if alarms := sum(entry.alarming for entry in every[count:]):
            omitted += f" ({alarms:,} with an alarm)"
        return _comment(brief, cut, f"{omitted} and all details")

    return first(max(0, bisect_right(range(len(every)), limit, key=lambda n: len(first(n))) - 1))


def _only(found: Outline, kept: set[int]) -> Outline:
    groups = {name: [e for e in group if id(e) in kept] for name, group in found.groups.items()}
    claims = [claim for claim in found.claims if id(claim) in kept]
    return Outline(claims, {name: group for name, group in groups.items() if group}, ())


def _comment(report: Report, outlines: list[Outline], omitted: str) -> str:
    text = forges.inert(_document(report, outlines), gap="&#8203;")
    if omitted:
        text += f"\n*Left out to fit: {omitted}. `git binoc-diff` shows everything.*\n"
    return f"{MARKER}\n{text}"
