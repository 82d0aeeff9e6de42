"""Merge three versions of a file: read them, plan the merge, write it and check it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.merge import phrases
from binoc_vcs.rules.merge.delimited import DelimitedFormat
from binoc_vcs.rules.merge.formats import Format
from binoc_vcs.rules.merge.json_lines import JsonLinesFormat
from binoc_vcs.rules.merge.text import RecordText
from binoc_vcs.rules.merge.writing import MergeWriter, Piece
from binoc_vcs.rules.parse import delimited, json
from binoc_vcs.sdk import Blob, Node, UnreadableError
from binoc_vcs.sdk.data import Table, markers
from binoc_vcs.sdk.data.merging import (
    MARKER_SIZE,
    VERSIONS,
    Doubt,
    Merged,
    MergeRequest,
)
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.tables.merge import checking, order, planning
from binoc_vcs.tables.merge.conflicts import Conflict, ConflictKind
from binoc_vcs.tables.merge.plan import MergePlan, Selection
from binoc_vcs.tables.merge.versions import BASE, OURS, SIDES, THEIRS, changed
from binoc_vcs.tables.read.cells import Indexes


class _Version(Blob):
    def __init__(self, name: str, data: bytes, file: Path | None) -> None:
        super().__init__(name, data)
        self.file = file

    def local_path(self) -> Path:
        return self.file or super().local_path()


def merge(request: MergeRequest) -> Merged:
    """Raises `Doubt` wherever the lines had better be merged as git merges them."""
    name = request.path.rpartition("/")[2]
    items = [_Version(name, *given) for given in zip(request.versions, request.files, strict=True)]
    nodes = [Node(item, "to", request.path) for item in items]
    settings = settings_in(request.dataset, nodes[OURS])
    try:
        format = _format(request, nodes)
        plan = planning.plan(format.tables, settings)
        if plan.columns.conflicts and not format.has_header:
            raise Doubt("one side renamed a field that the other removed or renamed too")
        writer = MergeWriter(format, plan)
        if format.has_header and _header_became_title(writer.texts):
            raise Doubt("its versions seem to start at different lines; parse.skip_rows settles it")
        return _Merge(request, name, format, _writable(plan, writer), writer).result()
    except UnreadableError as error:
        what = next(
            (v for v, i in zip(VERSIONS, items, strict=True) if i is error.item), "a version"
        )
        raise Doubt(f"{what} cannot be read, as {error}") from error
    finally:
        for item in items:
            item.release()


def _format(request: MergeRequest, nodes: Sequence[Node]) -> Format:
    name, items = request.path.lower(), [node.item for node in nodes]
    known = name.endswith((*json.LINE_SUFFIXES, *delimited.SUFFIXES))
    if not (known or all(delimited.is_table(nodes[side], request.dataset) for side in SIDES)):
        raise Doubt("it is neither delimited text nor JSON Lines")
    _refuse_markers(request)
    if name.endswith(json.LINE_SUFFIXES):
        format: Format = JsonLinesFormat(items)
    else:
        format = DelimitedFormat(items, delimited.parse_settings(nodes[OURS], request.dataset))
    for side in SIDES:
        if not format.tables[side].columns:
            raise Doubt(f"{VERSIONS[side]} is empty")
    return format


@frozen
class _Merge:
    request: MergeRequest
    name: str
    format: Format
    plan: MergePlan
    writer: MergeWriter

    def result(self) -> Merged:
        plan, meant = self.plan, self.plan.undisputed()
        above = self._title.data if self._title.clean else self._titles[OURS]
        head = [above, *self.writer.header(plan.header())]
        data = self._file([*head, *self.writer.rows(meant), self.writer.below])
        written = self._read_back(data, above)
        if written is None or not checking.holds(plan, meant, written):
            raise Doubt("the merged rows would not be read back as they were meant")
        words = phrases.Phrases(plan, self.request.shows_values)
        resolvable = self._title.clean and all(
            c.cause is ConflictKind.ORDER for c in plan.conflicts
        )
        if resolvable and (by_lines := self._by_lines(data, written, above)) is not None:
            data = by_lines
        elif plan.conflicts or not self._title.clean:
            messages = [] if self._title.clean else [phrases.TITLE_CONFLICT]
            messages += words.conflicts(self.writer.form.narrowest.name)
            messages += words.remarks()
            return Merged(self._file(list(self._marked())), False, messages)
        resaved = {side: self._resaved(side) for side in SIDES}
        return Merged(data, True, [words.summary(resaved)])

    def _by_lines(self, data: bytes, written: Table, above: bytes) -> bytes | None:
        """git's own result, if it is clean and has the same rows."""
        plan = self.plan
        if self.writer.converts:
            return None  # git would mix two encodings in one file
        if plan.tables[OURS].bulk and not any(order.is_reordered(plan.rows, s) for s in SIDES):
            return None  # asking is slow, and with no row moved git has no other place for any
        merged = self.request.merge_lines(self.request.versions)
        if not merged.clean:
            return None
        table = written if merged.data == data else self._read_back(merged.data, above)
        same = table is written or (table and checking.same_rows(self.plan, written, table))
        return merged.data if same else None

    def _read_back(self, data: bytes, above: bytes) -> Table | None:
        try:
            return self.format.read_back(Blob(self.name, data), above)
        except UnreadableError:
            return None

    def _file(self, pieces: Sequence[Piece]) -> bytes:
        ends_in_marker = bytes(pieces[-2]) == self._marker(">", THEIRS) if pieces[1:] else False
        return self.writer.form.written(b"".join(pieces), finish=not ends_in_marker)

    @cached_property
    def _titles(self) -> list[bytes]:
        return [self.writer.form.ended(text.above) for text in self.writer.texts]

    @cached_property
    def _title(self) -> Merged:
        """What stands above the table is only lines."""
        merged = Merged(changed(*self._titles), clean=True)
        if len(set(self._titles)) == len(self._titles):
            merged = self.request.merge_lines(self._titles)
        if not self.writer.form.can_write(merged.data):
            raise Doubt("the lines above the table cannot be written in the file's encoding")
        return merged

    def _marked(self) -> Iterator[Piece]:
        plan, writer = self.plan, self.writer
        yield self._title.data
        headers = [writer.header(plan.header(version)) for version in (OURS, THEIRS)]
        if plan.columns.conflicts:
            yield from self._conflict([writer.header(plan.header(BASE)), *headers])
        else:
            yield from headers[0]
        for part in plan.parts():
            versions = [writer.rows(selection) for selection in part]
            yield from self._conflict(versions) if part[1:] else versions[0]
        yield writer.below

    def _conflict(self, versions: Sequence[Iterable[Piece]]) -> Iterator[Piece]:
        yield self._marker("<", OURS)
        yield from versions[OURS]
        if self.request.markers.style != "merge":
            yield self._marker("|", BASE)
            yield from versions[BASE]
        yield self._marker("=")
        yield from versions[THEIRS]
        yield self._marker(">", THEIRS)

    def _marker(self, sign: str, version: int | None = None) -> bytes:
        wanted = self.request.markers
        label = "" if version is None else f" {wanted.labels[version]}"
        line = sign * wanted.size + label
        return line.encode("utf-8", "surrogateescape") + self.writer.form.usual_end

    def _resaved(self, side: int) -> list[str]:
        """The aspects in which a side changed how the file is written."""
        lines, texts = self.writer.lines, self.writer.texts
        if not lines[BASE].data:
            return []
        old, new = lines[BASE].encoding, lines[side].encoding
        aspects = {
            "encoding": old.codec != new.codec and "ASCII" not in (old.name, new.name),
            "BOM": bool(old.bom) != bool(new.bom),
            "line ends": texts[side].line_end not in (None, texts[BASE].line_end),
            "title": self._titles[side] != self._titles[BASE],
        }
        return [*self.format.changes(side), *(name for name, found in aspects.items() if found)]


def _refuse_markers(request: MergeRequest) -> None:
    """The base has markers if git made it by merging several ancestors that conflict."""
    closing = b">" * min(request.markers.size, MARKER_SIZE)
    for name, data in zip(VERSIONS, request.versions, strict=True):
        narrow = data.replace(b"\0", b"")  # which is all that markers in UTF-16 need
        if b">" in narrow and closing in narrow:  # the first test is far quicker
            text = narrow.replace(closing, b">" * MARKER_SIZE).replace(b"\r", b"\n")
            if markers.CONFLICT.search(text.decode("latin-1")):
                raise Doubt(f"{name} holds conflict markers")


def _header_became_title(texts: Sequence[RecordText]) -> bool:
    """Whether what was taken for the header of one version stands above that of another."""
    headers = {text[0].body for text in texts if len(text.bodies)}
    titles = {line for text in texts for line in text.above.splitlines()}
    return len(headers) > 1 and not headers.isdisjoint(titles)


def _writable(plan: MergePlan, writer: MergeWriter) -> MergePlan:
    """The plan, with a conflict for each row that the file's encoding cannot hold."""
    form = writer.form
    if not writer.converts:
        return plan
    if not form.can_write(b"".join(writer.header(plan.header()))):
        raise Doubt("the name of a column cannot be written in the file's encoding")

    def failing(lines: Indexes) -> list[int]:
        selection = Selection(plan.rows[lines], plan.sources[lines])
        if form.can_write(b"".join(writer.rows(selection))):
            return []
        if len(lines) == 1:
            return [int(lines[0])]
        return [row for half in np.array_split(lines, 2) for row in failing(half)]

    rows = failing(plan.orders[0][~plan.disputed[plan.orders[0]]])
    return plan.with_conflicts([Conflict(ConflictKind.ENCODING, row) for row in rows])
