"""Read a file that may be too broken for its parser."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from binoc_vcs.errors import stops_the_run
from binoc_vcs.frozen import frozen
from binoc_vcs.rules import decoding
from binoc_vcs.rules.pair.reading import or_none
from binoc_vcs.rules.parse import delimited, dialect, json, records
from binoc_vcs.sdk import Context, Node
from binoc_vcs.sdk.data import DOCUMENT, TABLE, Table, table_settings
from binoc_vcs.sdk.data.semantics import capacity_in
from binoc_vcs.sdk.items import chunks

XML_SUFFIXES = (".xml", ".kml", ".gpx", ".rdf")
_STRUCTURED = (*records.SUFFIXES, *json.LINE_SUFFIXES, *XML_SUFFIXES, ".toml")


@frozen
class FileVersion:
    """One side's file. Its text is given as bytes in which ASCII stands for itself."""

    node: Node
    context: Context

    def named(self, *suffixes: str) -> bool:
        return self.node.item.name.lower().endswith(suffixes)

    @cached_property
    def start(self) -> bytes:
        with self.node.item.open() as stream:
            return stream.read(decoding.START)

    @cached_property
    def start_text(self) -> str:
        codec = decoding.wide_codec(self.start) or "utf-8"
        return self.start.decode(codec, "replace").removeprefix("\ufeff")

    @property
    def is_text(self) -> bool:
        """NUL bytes at the end do not count, since a crash leaves those."""
        return "\0" not in self.start_text.rstrip("\0") and not decoding.kind_of(self.start)

    @cached_property
    def table(self) -> Table | None:
        found = or_none(lambda: self.context.artifact(self.node, TABLE))
        return found.value if found else None

    @property
    def is_sound(self) -> bool:
        """Whether a parser reads it."""
        return bool(self.table or or_none(lambda: self.context.artifact(self.node, DOCUMENT)))

    @property
    def is_refused(self) -> bool:
        """Whether a parser found it too large to be read in any way."""
        try:
            for format in (TABLE, DOCUMENT):
                self.context.artifact(self.node, format)
        except Exception as error:
            if stops_the_run(error):
                raise
            return getattr(error, "over_capacity", False)
        return False

    @property
    def is_text_data(self) -> bool:
        """Whether it has a format of text data by its name, or else by its content."""
        return self.named(*delimited.SUFFIXES, *_STRUCTURED) or bool(self.delimiter)

    @cached_property
    def delimiter(self) -> str | None:
        """None unless this is a delimited table, and is at hand."""
        return or_none(self._find_delimiter)

    def _find_delimiter(self) -> str | None:
        by_name = self.named(*delimited.SUFFIXES)
        if self.named(*_STRUCTURED) or not (by_name or (self.table and self.is_text)):
            return None
        declared = table_settings(self.node, self.context).parse.separator
        return declared or dialect.sniff(self.start_text, "\t" if self.named(".tsv") else ",")

    def chunks(self) -> Iterator[bytes]:
        if not (codec := decoding.wide_codec(self.start)):
            return chunks(self.node.item)
        return (
            text.encode() for text in codecs.iterdecode(chunks(self.node.item), codec, "ignore")
        )

    def lines(self) -> Iterator[str]:
        """With their line ends."""
        rest = b""
        for chunk in self.chunks():
            *whole, rest = (rest + chunk).splitlines(keepends=True) or [b""]
            capacity_in(self.context).check_row(len(rest))
            yield from map(as_text, whole)
        if rest:
            yield as_text(rest)

    def has_line_starting(self, *starts: bytes) -> bool:
        """Far quicker than going through `lines`."""
        needles, overlap = [b"\n" + start for start in starts], b"\n"
        longest, pieces = max(map(len, needles)), self.chunks()
        for chunk in chain([next(pieces, b"").removeprefix(codecs.BOM_UTF8)], pieces):
            window = overlap + chunk
            if any(needle[1:2] in window and needle in window for needle in needles):
                return True
            overlap = window[-longest:]
        return False


def as_text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")
