"""dBase tables.

pyshp is not used for them: it reads a number that does not fit its field as null, or cuts it.
"""

from __future__ import annotations

import codecs
import re
import struct
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from binoc_vcs.rules import decoding
from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.rules.parse import times, typed
from binoc_vcs.sdk import (
    Blob,
    DamagedError,
    Diagnostic,
    Item,
    UnreadableError,
    UnsupportedError,
    words,
)
from binoc_vcs.sdk.data import column_names
from binoc_vcs.sdk.data.artifacts import Cell, bytes_cell
from binoc_vcs.sdk.items import reading

_HEADER = struct.Struct("<B3xIHH17xB2x")
_FIELD = struct.Struct("<11sc4xBB14x")
_VERSIONS = bytes.fromhex("03 05 30 31 32 43 63 83 8b 8e cb e5 f5 fb")
_OTHER_VERSIONS = bytes.fromhex("02 04 8c")
"""dBase II and dBase 7 have other headers."""
_CODE_PAGES = {
    0x01: "cp437",
    0x02: "cp850",
    0x03: "cp1252",
    0x13: "cp932",
    0x26: "cp866",
    0x4D: "cp936",
    0x4E: "cp949",
    0x4F: "cp950",
    0x64: "cp852",
    0x65: "cp866",
    0x7A: "cp936",
    0x7B: "cp932",
    0x7C: "cp874",
    0xC8: "cp1250",
    0xC9: "cp1251",
    0xCA: "cp1254",
    0xCB: "cp1253",
}
"""By the header's language byte. 0x57 is left out, as programs write it whatever they mean."""
_MEMOS = "MGPW"
"""The types whose values lie in a further file."""
_TYPE_NAMES = {
    **dict.fromkeys("NFIYB", "number"),
    "C": "text",
    "D": "date",
    "T": "date",
    "L": "boolean",
}
_TRUTHS = {**dict.fromkeys(b"YyTt", "true"), **dict.fromkeys(b"NnFf", "false")}
_JULIAN_1970 = 2_440_588
_BATCH_BYTES = 2 << 20
_SAMPLE = 10_000
"""So many texts tell the encoding."""
_NUMBER = re.compile(r"(-?\d+)\.(\d*?)0*")


class _Field(NamedTuple):
    name: bytes
    kind: str
    start: int
    size: int


class Dbf:
    def __init__(self, item: Item, code_page: Item | None, declared: str | None) -> None:
        self.item = item
        self.size = item.local_path().stat().st_size
        with item.local_path().open("rb") as stream:
            start = stream.read(_HEADER.size).ljust(_HEADER.size, b"\0")
            version, self.count, self._start, self._width, language = _HEADER.unpack(start)
            if version in _OTHER_VERSIONS:
                raise UnsupportedError("it is a table of dBase II or dBase 7")
            if version not in _VERSIONS or self._start <= _HEADER.size:
                raise DamagedError("it is not a DBF file")
            every = list(_fields(stream.read(self._start - _HEADER.size)))
        too_wide = 1 + sum(field.size for field in every) > self._width
        if too_wide or self.size < self._start + self.count * self._width:
            raise DamagedError("the DBF file is corrupt or cut short")
        self._fields = [field for field in every if field.kind not in _MEMOS]
        named = _named_encoding(code_page, language)
        self.encoding = _declared(declared) if declared else named or self._detected(every)
        self.columns = column_names(self._text(field.name) for field in self._fields)
        kinds = (_TYPE_NAMES.get(field.kind, "binary") for field in self._fields)
        self.types = dict(zip(self.columns, kinds, strict=True))
        self.memos = [self._text(field.name) for field in every if field.kind in _MEMOS]

    @property
    def guesses(self) -> list[Diagnostic]:
        message = f"Memo fields are not read: {words.series(map(words.quote, self.memos))}"
        unread = [Diagnostic("suggestion", "binoc.memo_not_read", message)] if self.memos else []
        return [*self.encoding.guesses, *unread]

    def records(self) -> Iterator[list[Cell] | None]:
        """The cells of each record, or None for one that is marked as deleted."""
        readers = [(f.start, f.start + f.size, self._speller(f)) for f in self._fields]
        for record in self._raw():
            deleted = record.startswith(b"*")
            yield None if deleted else [spell(record[i:j]) for i, j, spell in readers]

    def _raw(self) -> Iterator[bytes]:
        step = 1 + _BATCH_BYTES // self._width
        with reading(self.item), self.item.local_path().open("rb") as stream:
            stream.seek(self._start)
            for done in range(0, self.count, step):
                block = stream.read(min(step, self.count - done) * self._width)
                yield from (block[n : n + self._width] for n in range(0, len(block), self._width))

    def _detected(self, fields: list[_Field]) -> Encoding:
        """By the first texts that are not ASCII."""
        spans = [slice(f.start, f.start + f.size) for f in fields if f.kind == "C"]
        texts = (record[span] for record in self._raw() if not record.isascii() for span in spans)
        foreign = islice((text.strip() for text in texts if not text.isascii()), _SAMPLE)
        sample = b" ".join([b"DBF", *(field.name for field in fields), *foreign])
        return decoding.require(Blob("", re.sub(rb"[\0- ]+", b" ", sample)))

    def _text(self, data: bytes) -> str:
        errors = self.encoding.errors.replace("strict", "backslashreplace")
        return data.partition(b"\0")[0].rstrip(b" ").decode(self.encoding.codec, errors)

    def _speller(self, field: _Field) -> Callable[[bytes], Cell]:
        spellers: dict[object, Callable[[bytes], Cell]] = {
            "C": lambda data: self._text(data) or None,
            "N": _number,
            "F": _number,
            "D": _date,
            "L": lambda data: _TRUTHS.get(data[0]) if data else None,
            ("I", 4): lambda data: str(int.from_bytes(data, "little", signed=True)),
            ("Y", 8): _money,
            ("B", 8): lambda data: typed.cell(struct.unpack("<d", data)[0]),
            ("T", 8): _moment,
        }
        return spellers.get(field.kind) or spellers.get((field.kind, field.size), bytes_cell)


def _fields(descriptors: bytes) -> Iterator[_Field]:
    start = 1
    for place in range(0, len(descriptors) - _FIELD.size + 1, _FIELD.size):
        if descriptors[place] == ord("\r"):
            return
        name, kind, size, _ = _FIELD.unpack_from(descriptors, place)
        yield _Field(name.partition(b"\0")[0], kind.decode("latin-1"), start, size)
        start += size


def _named_encoding(code_page: Item | None, language: int) -> Encoding | None:
    """As a cpg file names it, in forms such as "UTF-8", "1252", "ANSI 1251" and "88591"."""
    name = code_page.read().decode("utf-8-sig", "replace").strip().upper() if code_page else ""
    name = re.sub(r"^(?:ANSI |OEM )?(\d{3,4})$", r"cp\1", re.sub(r"^8859-?", "iso8859-", name))
    return _encoding({"65001": "UTF-8"}.get(name, name)) or _encoding(_CODE_PAGES.get(language, ""))


def _declared(name: str) -> Encoding:
    if found := _encoding(name):
        return found
    raise UnreadableError(f"DBF cannot be in {name}. Correct parse.encoding")


def _encoding(name: str) -> Encoding | None:
    try:
        codec = codecs.lookup(name).name
        return Encoding(codec.upper(), codec) if b"a ".decode(codec) == "a " else None
    except (LookupError, ValueError):
        return None


def _number(data: bytes) -> Cell:
    """Without the zeros that pad it to the field's decimals. Asterisks stand for null."""
    text = data.strip(b" \0*").decode("latin-1")
    padded = _NUMBER.fullmatch(text)
    return f"{padded[1]}.{padded[2]}".removesuffix(".") if padded else text or None


def _money(data: bytes) -> Cell:
    """A count of ten-thousandths."""
    return _number(f"{Decimal(struct.unpack('<q', data)[0]).scaleb(-4):f}".encode())


def _date(data: bytes) -> Cell:
    text = data.strip(b" \0").decode("latin-1")
    return re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text) if text.strip("0") else None


def _moment(data: bytes) -> Cell:
    day, milliseconds = struct.unpack("<ii", data)
    ticks = (day - _JULIAN_1970) * times.DAY * times.TICKS["ms"] + milliseconds
    return times.timestamp(ticks, "ms") if data.strip(b" \0") else None
