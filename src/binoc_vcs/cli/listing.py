"""Print the records of `log` and `blame` as they come, as text, Markdown, CSV or JSON."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import click
from rich.cells import cell_len

from binoc_vcs.cli import output, streams
from binoc_vcs.cli.progress import working
from binoc_vcs.frozen import frozen
from binoc_vcs.history.rows import lines
from binoc_vcs.history.rows.lines import ListingLine
from binoc_vcs.history.rows.records import Progress, Record, Remark
from binoc_vcs.sdk import words

Records = Iterable[Record | Remark]
_MAX_PADDING = 40
"""A longer text juts out, and does not widen its column for all lines."""
format = click.option(
    "--format",
    type=click.Choice(["terminal", "markdown", "csv", "json"]),
    default="terminal",
    help="By default terminal, which is plain lines.",
)


@frozen
class Listing:
    fields: Sequence[str]
    """The columns of CSV."""
    headings: Sequence[str]
    """Of a line's cells, in Markdown."""
    worded: Callable[[Records], Iterable[ListingLine | Remark]]
    lookahead: int = 1
    """So many lines are gathered to find the widths of their columns."""

    def show(self, find: Callable[[Progress], Records], format: str) -> None:
        """Progress is drawn until the first line reaches a terminal."""
        with ExitStack() as drawing:
            records = find(drawing.enter_context(working("Reading history")).progress)
            texts = getattr(self, f"_{format}")(records)
            first = list(islice(texts, 1))
            if output.is_watched():
                drawing.close()
            output.stream(chain(first, texts))

    def _terminal(self, records: Records) -> Iterator[str]:
        columns, gap = _Columns(output.colored(), pads_last=self.lookahead > 1), ""
        found = iter(self.worded(records))
        while batch := list(islice(found, self.lookahead)):
            if some := [line for line in batch if isinstance(line, ListingLine)]:
                yield columns.laid_out(some)
                gap = "\n"
            for remark in (remark for remark in batch if isinstance(remark, Remark)):
                yield f"{gap}{words.visible(remark.text)}\n"
                gap = ""

    def _markdown(self, records: Records) -> Iterator[str]:
        headings = "Commit", "Date", "Author", *self.headings, "Subject"
        header = _table_row(headings) + "|" + "---|" * len(headings) + "\n"
        for line in self.worded(records):
            if isinstance(line, ListingLine):
                cells = [words.markdown(cell) for cell in (*_texts(line), line.subject)]
                if line.continues:
                    cells[:3], cells[-1] = [""] * 3, ""
                yield header + _table_row(cells)
                header = ""
            else:
                yield f"\n*{words.markdown(line.text)}*\n"

    def _csv(self, records: Records) -> Iterator[str]:
        header = _csv_row(self.fields)
        for record in _plain(records):
            yield header + _csv_row(record.fields().values())
            header = ""
        yield header

    def _json(self, records: Records) -> Iterator[str]:
        start = "[\n"
        for record in _plain(records):
            yield f"{start}  {json.dumps(record.fields(), ensure_ascii=False)}"
            start = ",\n"
        yield "[]\n" if start == "[\n" else "\n]\n"


@dataclass
class _Columns:
    """Aligns lines. A column only ever widens, since earlier lines are gone."""

    colored: bool
    pads_last: bool
    widths: Sequence[int] = ()

    def laid_out(self, some: Sequence[ListingLine]) -> str:
        rows = [list(map(words.visible, _texts(line))) for line in some]
        for row in rows:
            sizes = (min(cell_len(cell), _MAX_PADDING) for cell in row)
            self.widths = list(map(max, zip_longest(self.widths, sizes, fillvalue=0)))
        return "".join(map(self._line, some, rows))

    def _line(self, line: ListingLine, row: Sequence[str]) -> str:
        cells = [c + " " * (n - cell_len(c)) for c, n in zip(row, self.widths, strict=False)]
        if not self.pads_last:
            cells[-1] = row[-1]
        subject = f"({words.visible(line.subject)})" if line.subject else ""
        if line.continues:
            cells[:3], subject = (" " * cell_len(cell) for cell in cells[:3]), ""
        elif self.colored:
            cells[0], subject = click.style(cells[0], "yellow"), click.style(subject, dim=True)
        return "  ".join([*cells, subject]).rstrip(" ") + "\n"


def _texts(line: ListingLine) -> tuple[str, ...]:
    return line.commit, line.date, line.author, *line.cells


def _table_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _csv_row(cells: Iterable[object]) -> str:
    """The csv module quotes a lone CR only if the line end has one, so that is replaced."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\r\n").writerow(cells)
    return text.getvalue()[:-2] + "\n"


def _plain(records: Records) -> Iterator[Record]:
    """What has no field goes to stderr."""

    def say(remark: Remark) -> None:
        said = f"{'warning' if remark.warns else 'note'}: {streams.log_line(remark.text)}"
        click.echo(said, err=True)

    return lines.without_remarks(records, say)
