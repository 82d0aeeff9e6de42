"""Tell text from bytes, and decode it without losing anything."""

from __future__ import annotations

import codecs
import io
from typing import IO

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk import (
    DamagedError,
    Diagnostic,
    Item,
    UnreadableError,
    UnsupportedError,
)
from binoc_vcs.sdk.items import chunks

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SIGNATURES = {
    b"PK\x03\x04": "a zip archive or a workbook",
    b"\x1f\x8b": "a gzip stream",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF",
    b"SQLite format 3\0": "a SQLite database",
    b"\xd0\xcf\x11\xe0": "an Office file",
}
_ENCRYPTED = (b"\0GITCRYPT\0", b"Salted__", b"age-encryption.org/", b"-----BEGIN PGP MESSAGE")
START = 8000
"""So many bytes tell text from other content. git looks at as many."""
_MAX_CONTROLS = 0.05
"""The share of control characters beyond which bytes are not text."""
_MAX_FOREIGN = 1 / 3
"""The share of bytes beyond ASCII above which a guess of Windows-1252 is not believed."""
_MOSTLY_ZERO = 0.75
"""The share of UTF-16 characters whose high byte must be zero, where no BOM names it."""
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\x1a\x1b"))
FALLBACK = "binoc-windows-1252"
"""The error handler that reads a byte which is not valid as Windows-1252."""
_WINDOWS = [bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(256)]
_MIXED = "UTF-8 mixed with Windows-1252"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _WINDOWS[error.object[error.start]], error.start + 1


codecs.register_error(FALLBACK, _as_windows)


@frozen
class Encoding:
    """How a file's text is encoded: `name` is for users, and `codec` for Python."""

    name: str
    codec: str
    bom: bytes = b""
    assumed: bool = False

    @property
    def errors(self) -> str:
        return FALLBACK if self.assumed and self.codec in ("utf-8", "cp1252") else "strict"

    @property
    def form(self) -> dict[str, str]:
        return {"encoding": self.name, "bom": "present" if self.bom else "absent"}

    @property
    def guesses(self) -> list[Diagnostic]:
        message = f"Read as {self.name}, which is a guess; parse.encoding settles it"
        return [Diagnostic("suggestion", "binoc.encoding_assumed", message)] if self.assumed else []

    def open(self, item: Item) -> IO[str]:
        """The text after the BOM, with its line ends as they are."""
        stream = item.open()
        stream.read(len(self.bom))
        return io.TextIOWrapper(stream, self.codec, self.errors, newline="")

    def encode(self, text: str) -> bytes:
        """The bytes that would be read as this text. Raises `UnicodeError` if there are none."""
        if self.codec == "cp1252" and self.errors == FALLBACK:
            return codecs.charmap_encode(text, "strict", codecs.charmap_build("".join(_WINDOWS)))[0]
        return text.encode(self.codec)


def read_text(item: Item, declared: str | None = None) -> tuple[str, Encoding]:
    encoding = require(item, declared)
    with encoding.open(item) as stream:
        return stream.read(), encoding


def require(item: Item, declared: str | None = None) -> Encoding:
    """The encoding of a file that ought to be text."""
    start = _start(item)
    if kind := kind_of(start):
        raise DamagedError(f"it is {kind}, not text. Give it the matching extension")
    if start.startswith(_ENCRYPTED):
        raise UnsupportedError("it is encrypted")
    if encoding := _detect(item, start, declared):
        return encoding
    raise DamagedError("it is not text. It may have the wrong extension")


def detect(item: Item) -> Encoding | None:
    """The encoding of a file that may be anything. None if it is not text."""
    start = _start(item)
    if start.startswith(tuple(_SIGNATURES)) or (b"\0" in start and not wide_codec(start)):
        return None
    try:
        encoding = _detect(item, start, None)
    except UnreadableError:
        return None
    foreign = len(start.translate(None, bytes(range(128)))) > _MAX_FOREIGN * len(start)
    return None if encoding and encoding.codec == "cp1252" and foreign else encoding


def kind_of(start: bytes) -> str | None:
    """The binary format that a file's first bytes announce, in words."""
    return next((kind for sign, kind in _SIGNATURES.items() if start.startswith(sign)), None)


def _start(item: Item) -> bytes:
    with item.open() as stream:
        return stream.read(START)


def wide_codec(start: bytes) -> str | None:
    """The codec of UTF-16 or UTF-32 text, told by its BOM or by a zero byte in most characters."""
    marked = next((codec for bom, codec in _BOMS if start.startswith(bom)), None)
    if marked:
        return None if marked == "utf-8" else marked
    if b"\0" not in start:
        return None
    for codec, high, low in (
        ("utf-16-le", start[1::2], start[::2]),
        ("utf-16-be", start[::2], start[1::2]),
    ):
        if high.count(0) > _MOSTLY_ZERO * len(high) and low.translate(None, _CONTROLS) == low:
            return codec
    return None


def _detect(item: Item, start: bytes, declared: str | None) -> Encoding | None:
    bom, marked = next(((b, codec) for b, codec in _BOMS if start.startswith(b)), (b"", None))
    if declared and not marked:
        codec = codecs.lookup(declared).name.removesuffix("-sig")
        codec = (wide_codec(start) or "utf-16-le") if codec == "utf-16" else codec
        name = "Windows-1252" if codec == "cp1252" else codec.upper()
        if not _decodes(item, encoding := Encoding(name, codec)):
            raise UnreadableError(f"it is not valid {name}. Correct parse.encoding")
        return encoding
    if wide := wide_codec(start):
        if not _decodes(item, encoding := Encoding(wide.upper(), wide, bom, not bom)):
            raise DamagedError(f"it is not valid {encoding.name}. It may be cut short")
        return encoding
    if len(start) - len(start.translate(None, _CONTROLS)) > _MAX_CONTROLS * len(start):
        return None
    valid, invalid = _count_utf8(item)
    if not invalid:
        return Encoding("UTF-8" if valid else "ASCII", "utf-8", bom)
    if valid >= invalid or bom:
        return Encoding(_MIXED, "utf-8", bom, assumed=True)
    return Encoding("Windows-1252", "cp1252", assumed=True)


def _count_utf8(item: Item) -> tuple[int, int]:
    """Count the valid UTF-8 characters beyond ASCII, and the bytes that are not UTF-8."""
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    valid = invalid = 0
    for chunk in chunks(item):
        if not chunk.isascii() or decoder.getstate()[0]:
            text = decoder.decode(chunk)
            bad = len(text.encode("utf-8", "replace")) - len(text.encode("utf-8", "ignore"))
            valid += len(text) - len(text.encode("ascii", "ignore")) - bad
            invalid += bad
    return valid, invalid + len(decoder.decode(b"", final=True))


def _decodes(item: Item, encoding: Encoding) -> bool:
    try:
        with encoding.open(item) as stream:
            while stream.read(1 << 20):
                pass
    except UnicodeError:
        return False
    return True


def line_ending(crlf: int, cr: int, lf: int) -> dict[str, str]:
    """The form aspect, from counts in which each CRLF is also one CR and one LF."""
    used = [name for name, n in (("CRLF", crlf), ("CR", cr - crlf), ("LF", lf - crlf)) if n]
    return {"line-ending": used[0] if len(used) == 1 else "mixed"} if used else {}
