"""Markdown that can be published as it is."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from binoc_vcs.changeset.statements import only_modes
from binoc_vcs.renderers import examples, outline, wording
from binoc_vcs.renderers.entries import Entry
from binoc_vcs.renderers.outline import Outline
from binoc_vcs.sdk import Block, Report, Section, forges, words
from binoc_vcs.sdk.words import markdown as escape

MARKER = "<!-- binoc-vcs:report -->"


def render(report: Report) -> str:
    if _is_published(report):
        from binoc_vcs.renderers.published import published  # a plain diff does without it

        sections = (
            replace(section, changeset=published(section.changeset))
            for section in report.sections
            if report.by_action or not (report.changelog and only_modes(section.changeset))
        )
        report = replace(report, sections=tuple(sections))
    if report.stat:
        report = replace(report, verbosity="summary", embedded=len(report.sections) == 1)
    if report.max_chars is not None:
        return _fitted(report, report.max_chars)
    if report.changelog and report.verbosity != "full" and not report.stat:
        # Loaded late, as a plain diff needs none of it.
        from binoc_vcs.renderers.changelog.section import paragraphs

        return _document(report, (paragraphs(section, report) for section in report.sections))
    return _outlined(report, [outline.outline(s.changeset, report) for s in report.sections])


def _is_published(report: Report) -> bool:
    """Changelogs and comments are read by people who do not use this tool."""
    return report.changelog or report.max_chars is not None


def _outlined(report: Report, outlines: list[Outline]) -> str:
    return _document(report, map(partial(_body, report), report.sections, outlines))


def _document(report: Report, bodies: Iterable[Iterable[str]]) -> str:
    parts = ["# Changelog"] if report.changelog and not report.embedded else []
    for section, body in zip(report.sections, bodies, strict=False):
        parts += [*_heading(section, report), *body]
    if not report.sections:
        parts.append("No data changes.")
    return "\n\n".join(parts) + "\n"


def _heading(section: Section, report: Report) -> Iterator[str]:
    title = escape(outline.title(section, "->"))
    if report.changelog and (section.title or not report.embedded):
        title = f"[{title}]" if report.by_action and section.title else title
        yield f"## {title} - {section.date}" if section.date else f"## {title}"
    elif not report.embedded:
        yield f"# Changelog: {title}"


def _body(report: Report, section: Section, found: Outline) -> Iterator[str]:
    level, labelled = "###" if report.changelog else "##", not _is_published(report)
    if section.notice:
        yield f"*{escape(section.notice)}*"
    if found.claims:
        yield from ["Claims:"] * labelled
        yield "\n".join(line for claim in found.claims for line in _entry(claim, report))
    elif labelled and not (report.embedded or report.stat or section.changeset.claims):
        yield "Claims: none"
    for heading, entries in found.groups.items():
        if heading or (found.claims and labelled):
            yield f"{level} {escape(heading)}" if heading else "Changes:"
        yield "\n".join(line for entry in entries for line in _entry(entry, report))
    if not section.changeset.changed and not section.notice:
        yield "No data changes."
    yield from (f"*{escape(outline.remark(d, located=True))}*" for d in found.remarks)


def _entry(entry: Entry, report: Report) -> Iterator[str]:
    name = wording.bold(entry.path) + (f" ({entry.extent})" if entry.extent else "")
    yield f"- {name}: {escape(entry.summary)}" if entry.path else f"- {escape(entry.summary)}"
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
    text = forges.inert(_outlined(report, outlines), gap="&#8203;")
    if omitted:
        text += f"\n*Left out to fit: {omitted}. `git binoc-diff` shows everything.*\n"
    return f"{MARKER}\n{text}"
