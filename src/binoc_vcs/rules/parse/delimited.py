"""CSV and its relatives."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from binoc_vcs.frozen import frozen
from binoc_vcs.rules import decoding
from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.rules.parse import dialect, dialect_hints, first_row, header
from binoc_vcs.rules.parse.dialect import Splitter
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Item,
    Node,
)
from binoc_vcs.sdk.data import TABLE, Table
from binoc_vcs.sdk.data.artifacts import NO_HEADER, Batch
from binoc_vcs.sdk.data.capacity import DEFAULT, Capacity
from binoc_vcs.sdk.data.semantics import (
    Borrowed,
    Dataset,
    Parse,
    capacity_in,
    resource_of,
    settings_in,
)
from binoc_vcs.sdk.items import IN_MEMORY, reading

_USUAL = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
SUFFIXES = tuple(_USUAL)
_PERHAPS = (".txt", ".dat", ".data", ".dsv")
_HEAD = 1 << 19
"""So many characters of a large file tell its dialect and hold its header."""
_BATCH_CELLS = 200_000
_GRID_CHARS, _GRID_LINES = 1 << 16, 40
"""So much of a file with a vague name tells whether it is a table."""
_FEWEST_GRID_ROWS = 3
"""Two lines of prose can have equally many commas by chance."""
_SPARE_ROWS = 10
"""With more rows than this, the last is left out, since the sample may have cut it short."""
_MAX_TITLE_ROWS = 4
"""So many lines hold a title, a source and a date."""
SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[\r\n]', re.IGNORECASE)


@frozen
class DelimitedFile:
    """A table, with what the reader found out in order to read it."""

    table: Table
    encoding: Encoding
    delimiter: str
    skip: int
    """The number of records before the data: the header, titles and blank lines."""
    has_header: bool


class Delimited:
    descriptor = Descriptor(name="binoc.parse.csv", suffixes=SUFFIXES, formats=(TABLE,), data=True)

    def parse(self, node: Node, context: Context) -> Artifact:
        table = read(
            node.item, parse_settings(node, context.dataset(node.side)), capacity_in(context)
        )
        return Artifact(TABLE, self.descriptor.name, table)


class DelimitedText:
    """A file of any other name, if the config gives it a delimiter or it plainly is a table."""

    descriptor = Descriptor(name="binoc.parse.delimited_text", formats=(TABLE,))

    def parse(self, node: Node, context: Context) -> Artifact | None:
        if not is_table(node, context.dataset(node.side)):
            return None
        table = read(
            node.item, parse_settings(node, context.dataset(node.side)), capacity_in(context)
        )
        return Artifact(TABLE, self.descriptor.name, table)


def is_table(node: Node, dataset: Dataset) -> bool:
    """Whether a file that has none of the `SUFFIXES` is delimited text all the same."""
    name, entries = node.item.name.lower(), dataset.tables.entries
    entry = next((e for key, e in entries.items() if e.selects(key, node)), None)
    resource = resource_of(dataset, node)
    declared = (entry and entry.parse.delimiter) or (resource and resource.delimiter)
    likely = name.endswith(_PERHAPS) or "." not in name
    return bool(declared) or (likely and _is_grid(node.item))


def parse_settings(node: Node, dataset: Dataset) -> Parse:
    """How to parse a file. Settings borrowed from the other side yield to what the file shows."""
    parse = settings_in(dataset, node).parse
    if resource := resource_of(dataset, node):
        parse = dialect_hints.beneath(parse, resource, node.item)
    if isinstance(dataset, Borrowed) and (parse.delimiter or parse.encoding):
        encoding = decoding.require(node.item)
        with encoding.open(node.item) as stream:
            delimiter = parse.delimiter if (parse.separator or "") in stream.read(_HEAD) else None
        declared = parse.encoding if encoding.assumed else None
        return replace(parse, delimiter=delimiter, encoding=declared)
    return parse


def read(item: Item, parse: Parse, capacity: Capacity = DEFAULT) -> Table:
    return read_file(item, parse, capacity).table


def read_file(item: Item, parse: Parse, capacity: Capacity = DEFAULT) -> DelimitedFile:
    capacity.check_start(item)
    size = item.size()
    if size is None:  # a compressed stream: inflate it once
        size = item.local_path().stat().st_size
    large = size > IN_MEMORY or item.streamed
    encoding = decoding.require(item, parse.encoding)
    with encoding.open(item) as stream:
        text = stream.read(_HEAD) + capacity.line(stream) if large else stream.read()
    if re.match(r'\s*(<(!doctype html|html|\?xml)|\[?\s*\{\s*"[^"]*"\s*:)', text, re.IGNORECASE):
        raise DamagedError("it is HTML, XML or JSON, not a table. A download may have failed")
    declared = SEP_LINE.match(text)
    usual = _USUAL.get(item.name.lower()[-4:], ",")
    delimiter = declared[1] if declared else parse.separator or dialect.sniff(text[:_HEAD], usual)
    skip = int(bool(declared))
    top = dialect.split_all(text, delimiter, skip + header.sample_size(parse))[skip:]
    _fitting(top, capacity)
    layout = header.locate(top, parse)
    skip += layout.start
    form = encoding.form | dialect.describe(text, delimiter) | layout.form
    form["sep-line"] = "present" if declared else "absent"
    if len(layout.columns) > 1:
        form["delimiter"] = dialect.DELIMITERS.get(delimiter, repr(delimiter))
    reader: Callable[[], Iterable[Batch]]
    if not large:
        form["final-newline"] = "present" if text.endswith(("\n", "\r")) else "absent"
        form["blank-lines"] = str(dialect.count_blank_lines(text, delimiter))
        reader = partial(_all_rows, item, text, delimiter, skip, capacity)
    elif (
        encoding.codec in ("utf-8", "cp1252")
        and delimiter.isascii()
        and form.get("line-ending") != "CR"
    ):
        from binoc_vcs.rules.parse.blocks import BlockReader

        widths = Counter(len(row) for row in top[layout.start :] if row) or Counter([1])
        reader = BlockReader(item, encoding, delimiter, skip, widths.most_common(1)[0][0], capacity)
    else:
        reader = partial(
            _streamed_rows, item, encoding, delimiter, skip, len(layout.columns), capacity
        )
    table = Table(
        columns=layout.columns,
        read=reader,
        format="CSV",
        large=large,
        form=form,
        guesses=[*encoding.guesses, *layout.guesses],
        header_in_doubt=layout.header_in_doubt,
    )
    has_header = parse.header is not False and NO_HEADER not in layout.guesses
    return DelimitedFile(table, encoding, delimiter, skip, has_header)


def _fitting(rows: list[list[str]], capacity: Capacity) -> list[list[str]]:
    capacity.check_columns(max(map(len, rows), default=0))
    return rows


def _all_rows(item: Item, text: str, delimiter: str, skip: int, capacity: Capacity) -> list[Batch]:
    with reading(item):
        return [_fitting(list(filter(None, dialect.split_all(text, delimiter)[skip:])), capacity)]


def _streamed_rows(
    item: Item, encoding: Encoding, delimiter: str, skip: int, width: int, capacity: Capacity
) -> Iterator[Batch]:
    with reading(item), encoding.open(item) as stream:
        splitter = Splitter(capacity.lines(stream), delimiter, capacity)
        rows = filter(None, islice(splitter, skip, None))
        while batch := list(islice(rows, 1 + _BATCH_CELLS // max(1, width))):
            yield _fitting(batch, capacity)


def _is_grid(item: Item) -> bool:
    """Whether the rows after any title have one width, of cells and not of prose or code."""
    encoding = decoding.detect(item)
    if encoding is None:
        return False
    with encoding.open(item) as stream:
        text = "".join(stream.read(_GRID_CHARS).splitlines(keepends=True)[:_GRID_LINES])
    declared = SEP_LINE.match(text)
    delimiter = declared[1] if declared else dialect.sniff(text, ",")
    top = list(dialect.split(text, delimiter))[bool(declared) :]
    if _form_a_grid(top):
        return True
    # Text that merely ends in a table has more above it than a title, or little in it.
    start = header.locate(top, Parse(header=True)).start - 1
    title, rest = (sum(map(any, part)) for part in (top[:start], top[start:]))
    return 0 < title <= _MAX_TITLE_ROWS and rest > 2 * title and _form_a_grid(top[start:])


def _form_a_grid(top: list[list[str]]) -> bool:
    rows = [row for row in top if row and not row[0].startswith("#")]
    rows = rows[:-1] if len(rows) > _SPARE_ROWS else rows
    if len(rows) < _FEWEST_GRID_ROWS or len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
        return False
    prose = sum(cell.startswith(" ") for row in rows for cell in row[1:]) >= len(rows) / 2
    # Only the first name of a header may be blank, but any cell of a row of data.
    whole = all(rows[0][1:]) or first_row.judge(rows[0], rows[1:]) == "data"
    return not prose and whole and any(row[0] for row in rows)
