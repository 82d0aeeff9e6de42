"""The view for a terminal: counts first, then small aligned tables. Markers carry the meaning,
so it reads the same without colour."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from binoc_vcs.renderers import outline
from binoc_vcs.renderers.entries import Entry
from binoc_vcs.renderers.examples import contrast, place, versions
from binoc_vcs.sdk import CELLS, ROWS, Example, Report, Section, words

_MARKS = {
    "add": ("+", "green"),
    "copy": ("+", "green"),
    "remove": ("-", "red"),
    "claim": ("*", "cyan"),
}
_INDENT = 4
_GAP = 2


def render(report: Report) -> str:
    out = io.StringIO()
    console = Console(
        file=out,
        width=report.width,
        color_system="standard" if report.color else None,
        force_terminal=report.color,
        force_jupyter=False,
        no_color=False,
        legacy_windows=False,
    )
    for number, section in enumerate(report.sections):
        if number:
            console.print()
        for part in _section(section, report):
            console.print(part)
    lines = out.getvalue().splitlines() or ["No data changes."]
    return "".join(line.rstrip(" ") + "\n" for line in lines)


def _text(text: str, style: str = "") -> Text:
    return Text(words.visible(text), style, overflow="fold")


def _indented(part: RenderableType) -> Padding:
    return Padding(part, (0, 0, 0, _INDENT), expand=False)


def _section(section: Section, report: Report) -> Iterator[RenderableType]:
    found = outline.outline(section.changeset, report)
    if not report.embedded and not (report.stat and len(report.sections) == 1):
        yield _text(outline.title(section), "bold") + _text(f"  {section.date}", "dim")
    if section.notice:
        yield _text(section.notice, "yellow")
    elif not section.changeset.changed:
        yield Text("No data changes.")
    for heading, entries in [("", found.claims), *found.groups.items()]:
        if heading:
            yield Text("\n") + _text(heading, "underline")
        if report.stat:
            yield from _stat(entries, report.width)
            continue
        for entry in entries:
            if not report.embedded:
                yield Text()
            yield from _entry(entry, report)
    for remark in found.remarks:
        yield _text(outline.remark(remark, located=True), "yellow")


def _mark(entry: Entry) -> Text:
    sign, color = _MARKS.get(entry.action, ("~", "yellow"))
    return Text("!", "bold reverse red") if entry.alarming else Text(sign, color)


def _stat(entries: Sequence[Entry], width: int) -> Iterator[Text]:
    names = [_text(entry.path, "bold") for entry in entries]
    column = min(width // 2, max((name.cell_len for name in names), default=0))
    for entry, name in zip(entries, names, strict=True):
        while name.cell_len > column:  # the end of a path says the most
            name = _text("…" + name.plain[2:], "bold")
        name.pad_right(column - name.cell_len + _GAP * bool(column))
        extent = _text(f"({entry.extent}) " if entry.extent else "", "dim")
        line = Text.assemble(_mark(entry), " ", name, extent, _text(entry.summary))
        line.truncate(width, overflow="ellipsis")
        yield line


def _entry(entry: Entry, report: Report) -> Iterator[RenderableType]:
    summary = _text(entry.summary, "bold red" if entry.alarming else "")
    heading = _text(entry.path, "bold") if entry.path else summary
    extent = _text(f" ({entry.extent})" if entry.extent else "", "dim")
    yield Text.assemble(_mark(entry), " ", heading, extent, overflow="fold")
    if entry.path:
        yield _indented(summary)
    if entry.facts:
        facts = Table.grid(padding=(0, 1))
        for fact in entry.facts:
            facts.add_row("·", _text(fact))
        yield _indented(facts)
    for block in filter(lambda block: block.examples, entry.blocks):
        draw = {ROWS: _rows, CELLS: _cells}.get(block.kind, _values)
        yield _indented(draw(block.examples, report))
        if more := block.total_count - len(block.examples):
            yield _indented(_text(f"  … and {more:,} more {block.label.lower()}", "dim"))
    for remark in entry.remarks:
        style = {"error": "red", "warning": "yellow"}.get(remark.severity, "dim")
        yield _indented(_text(outline.remark(remark), style))


def _grid(header: Sequence[str], rows: Sequence[Sequence[Text]]) -> Table:
    table = Table(
        box=None, show_header=any(header), header_style="dim", padding=(0, 1), pad_edge=False
    )
    for name in header:
        table.add_column(_text(name), overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _width(header: Sequence[str], rows: Sequence[Sequence[Text]]) -> int:
    columns = zip(map(_text, header), *rows, strict=True)
    return _INDENT + sum(max(cell.cell_len for cell in column) + _GAP for column in columns) - _GAP


def _rows(examples: Sequence[Example], report: Report) -> Table:
    """As many columns as fit."""
    names = list({name: None for example in examples for name in example.fields})
    rows = []
    for example in examples:
        sign, color = _MARKS["remove" if example.after is None else "add"]
        cells = [_text(words.clip(str(example.fields.get(name, "")), 30)) for name in names]
        rows.append([_text(f"{sign} {example.after or example.before}", color), *cells])
    header = ["", *names]
    while len(header) > 1 and _width(header, rows) > report.width - 3 * (header[-1] != names[-1]):
        header, rows = header[:-1], [row[:-1] for row in rows]
    if len(header) <= len(names):
        header, rows = [*header, "…"], [[*row, Text()] for row in rows]
    return _grid(header, rows)


def _cells(examples: Sequence[Example], report: Report) -> Table:
    """A row per changed row and a column per changed column, or a line per cell if too wide."""
    changes = [(place(e), str(e.locator.get("column", "")), _change(e, report)) for e in examples]
    columns = list({column: None for _, column, _ in changes})
    by_row: dict[str, dict[str, Text]] = {}
    for row, column, change in changes:
        by_row.setdefault(row, {})[column] = change
    rows = [
        [_text(f"~ {row}", "yellow"), *(cells.get(c, Text()) for c in columns)]
        for row, cells in by_row.items()
    ]
    distinct = sum(map(len, by_row.values())) == len(changes)  # two rows may have one name
    if distinct and _width(["", *columns], rows) <= report.width:
        return _grid(["", *columns], rows)
    lines = [[_text(f"~ {r}", "yellow"), _text(c, "dim"), change] for r, c, change in changes]
    return _grid(["", "", ""], lines)


def _values(examples: Sequence[Example], report: Report) -> Table:
    rows = []
    for example in examples:
        before, after = versions(example, report.max_value_chars)
        action = "add" if before is None else "remove" if after is None else "modify"
        sign, color = _MARKS.get(action, ("~", "yellow"))
        whole = Text(after or before or "", color)
        value = _change(example, report) if action == "modify" else whole
        rows.append([_text(f"{sign} {place(example)}", color), value])
    return _grid(["", ""], rows)


def _change(example: Example, report: Report) -> Text:
    def emphasised(start: str, middle: str, end: str, color: str) -> Text:
        return Text.assemble((start, color), (middle, f"bold underline {color}"), (end, color))

    if "change" in example.fields and None in (example.before, example.after):
        before, after = versions(example, report.max_value_chars)
        sign, color = _MARKS["remove" if after is None else "add"]
        return Text(f"{sign} {before or after or ''}", color, overflow="fold")
    if "change" in example.fields:
        return _text(example.fields["change"])
    old, new = contrast(example, report.max_value_chars)
    return Text.assemble(emphasised(*old, "red"), " → ", emphasised(*new, "green"), overflow="fold")
