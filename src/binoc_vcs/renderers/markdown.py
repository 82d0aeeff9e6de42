"""Markdown that can be published as it is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from binoc_vcs.renderers import outline
from binoc_vcs.renderers.outline import Entry, Outline
from binoc_vcs.sdk import CELLS, ROWS, Block, Example, Report, Section, words
from binoc_vcs.sdk.values import NULL_SHOWN
from binoc_vcs.sdk.words import markdown as escape

MARKER = "<!-- binoc-vcs:report -->"
_MENTION = re.compile(r"(?<![\w.])@(?=\w)")
"""In a comment, a forge would notify whoever has that name."""
_ROW_CHARS = 160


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
        yield f"## {title}" + f" - {section.date}" * bool(section.date)
    elif not report.embedded:
        yield f"# Changelog: {title}"
    if section.notice:
        yield f"*{escape(section.notice)}*"
    if found.claims:
        yield "Claims:"
        yield "\n".join(line for claim in found.claims for line in _entry(claim, report))
    elif not (report.changelog or report.embedded or report.stat):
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
    name = re.sub(r" $", "&#32;", escape(entry.path))
    yield f"- **{name}**: {escape(entry.summary)}" if name else f"- {escape(entry.summary)}"
    yield from (f"  - {escape(fact)}" for fact in entry.facts)
    for block in entry.blocks:
        yield from _block(block, report.max_value_chars)
    if not report.stat:
        yield from (f"  - *{escape(outline.remark(remark))}*" for remark in entry.remarks)


def _block(block: Block, limit: int) -> Iterator[str]:
    lines = [escape(_example(block, example, limit)) for example in block.examples]
    label = escape(block.label or "Examples")
    if block.total_count == len(lines) == 1:
        yield f"  - {label}: {lines[0]}"
    elif lines:
        shown = (
            f" ({len(lines)} of {block.total_count:,} shown)"
            if block.total_count > len(lines)
            else ""
        )
        yield f"  - {label}{shown}:"
        yield from (f"    - {line}" for line in lines)


def _example(block: Block, example: Example, limit: int) -> str:
    if block.kind == ROWS:
        cells = [
            f"{column} {words.quote(str(value), limit // 2)}"
            for column, value in example.fields.items()
        ]
        kept = [
            cell
            for n, cell in enumerate(cells)
            if not n or len("".join(cells[: n + 1])) <= _ROW_CHARS
        ]
        detail = ", ".join(kept + ["…"] * (len(kept) < len(cells)))
        return (example.after or example.before or "") + f" ({detail})" * bool(detail)
    before, after = (
        v if v in (None, NULL_SHOWN) else f"'{v}'" if v else "blank"
        for v in outline.versions(example, limit)
    )
    where = outline.place(example)
    if block.kind == CELLS:
        column = example.locator.get("column", "")
        return f"{where}: {column} {before or 'missing'} → {after or 'missing'}"
    change = (
        f"{before} → {after}"
        if before and after
        else f"added {after}"
        if after
        else f"removed {before}"
    )
    return f"{where}: {change}" if where else change


def _fitted(report: Report, limit: int) -> str:
    """Drop the examples, then whole entries from the end. Alarms are the last to go."""

    def attempt(trial: Report, outlines: list[Outline], omitted: str) -> str:
        note = f"\n*Left out to fit: {omitted}. `git binoc-diff` shows everything.*\n" * bool(
            omitted
        )
        text = _MENTION.sub("@&#8203;", _document(trial, outlines))
        return f"{MARKER}\n{text}{note}"

    brief = replace(report, verbosity="summary")
    for trial, omitted in ((report, ""), (brief, "examples and details")):
        outlines = [outline.outline(section.changeset, trial) for section in report.sections]
        if len(text := attempt(trial, outlines, omitted)) <= limit:
            return text
    every = [entry for found in outlines for entry in (*found.claims, *found.entries)]
    every.sort(key=lambda entry: not entry.alarming)

    def first(count: int) -> str:
        kept = set(map(id, every[:count]))
        cut = [
            Outline(
                [claim for claim in found.claims if id(claim) in kept],
                {
                    h: some
                    for h, entries in found.groups.items()
                    if (some := [e for e in entries if id(e) in kept])
                },
                (),
            )
            for found in outlines
        ]
        while cut and not (cut[-1].claims or cut[-1].groups):
            cut.pop()
        alarms = sum(entry.alarming for entry in every[count:])
        omitted = f"{len(every) - count:,} of {words.count(len(every), 'change')}"
        omitted += f" ({alarms:,} with an alarm)" * bool(alarms) + " and all details"
        # Without the title and its "Claims: none", which a dropped claim would make false.
        return attempt(replace(brief, embedded=any(o.claims for o in outlines)), cut, omitted)

    return first(max(0, bisect_right(range(len(every)), limit, key=lambda n: len(first(n))) - 1))
