"""Open an image with Pillow, which reads the header at once and the pixels on demand."""

from __future__ import annotations

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO, Any

from PIL import Image, ImageFile

from binoc_vcs.rules.faults import is_about_content
from binoc_vcs.sdk import DamagedError, Item, TooLargeError, UnreadableError, UnsupportedError
from binoc_vcs.sdk.items import reading

# Content decides the format, as many a ".jpg" is a PNG. Pillow's other readers are never tried,
# since some are little tested and one runs Ghostscript.
_FORMATS = {
    "PNG": (rb"\x89PNG", "Png"),
    "JPEG": (rb"\xff\xd8\xff", "Jpeg"),
    "GIF": (rb"GIF8[79]a", "Gif"),
    "BMP": (rb"BM", "Bmp"),
    "TIFF": (rb"II[*+]\0|MM\0[*+]", "Tiff"),
    "WebP": (rb"RIFF....WEBP", "WebP"),
    "AVIF": (rb"....ftyp.{0,40}avi[fs]", "Avif"),
    "JPEG 2000": (rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", "Jpeg2K"),
    "Netpbm": (rb"P[1-6f]\s", "Ppm"),
}
_START = 1024
"""So many bytes hold the signature, and the bit depth of the formats that are searched for it."""
_MODES = {
    "1": "black and white",
    "L": "greyscale",
    "LA": "greyscale with alpha",
    "P": "palette",
    "PA": "palette with alpha",
    "I": "integer greyscale",
    "F": "floating-point greyscale",
}
_LACKING = re.compile(
    "unsupported|unknown (pixel mode|data organization|raw mode)|samples per pixel|cannot handle"
    "|not available|not supported|support not installed",
    re.IGNORECASE,
)
_BITS_PER_SAMPLE, _COMPRESSION, _SAMPLES_PER_PIXEL, _SUB_IMAGES = 258, 259, 277, 330
_LOSSY_TIFF = (6, 7, 34712, 50001)
"""The TIFF compressions JPEG, old and new, JPEG 2000 and WebP."""
_COMMON_TIFF = (*range(1, 9), 32773, 32946)
"""The compressions that every build of Pillow reads."""

# It logs the error that it is about to raise.
logging.getLogger("PIL.TiffImagePlugin").setLevel(logging.CRITICAL)


class Picture:
    """An open image. Use `image` only within `decoding`, which explains Pillow's errors."""

    def __init__(self, item: Item, stream: IO[bytes]) -> None:
        self.item = item
        self.format = "image"
        self.tags: dict[int, Any] = {}
        """A TIFF file's tags, by number."""
        self._start = stream.read(_START)
        stream.seek(0)
        with self.decoding():
            self.format, self.image = self._open(stream)
            self.size = self.image.size
            self.frames: int = getattr(self.image, "n_frames", 1)
            self.tags.update(getattr(self.image, "tag_v2", {}))
            self._bits = self._bit_depth()
        self._mode = self.image.mode

    @property
    def mode(self) -> str:
        """The colour mode in words, with the bit depth if that is over 8."""
        mode = "L" if self._mode.startswith("I;") else self._mode
        return (f"{self._bits}-bit " if self._bits > 8 else "") + _MODES.get(mode, mode)

    @property
    def read_whole(self) -> bool:
        """False if Pillow drops part of the pixels: bits past 8 of a colour, bands or overviews."""
        deep = self._bits > 8 and not self._mode.startswith(("I", "F"))
        more_bands = self.tags.get(_SAMPLES_PER_PIXEL, 1) > Image.getmodebands(self._mode)
        return not (deep or more_bands or _SUB_IMAGES in self.tags)

    @property
    def may_be_lossy(self) -> bool:
        if self.format == "WebP":
            return b"VP8L" not in self._start
        lossy_tiff = self.tags.get(_COMPRESSION) in _LOSSY_TIFF
        return lossy_tiff or self.format in ("JPEG", "AVIF", "JPEG 2000")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        with reading(self.item), warnings.catch_warnings(action="ignore"):
            try:
                yield
            except Exception as error:
                if not is_about_content(error):
                    raise
                raise self._diagnosed(error) from error

    def _open(self, stream: IO[bytes]) -> tuple[str, ImageFile.ImageFile]:
        for format, (signature, plugin) in _FORMATS.items():
            if re.match(signature, self._start, re.DOTALL):
                self.format = format
                module = import_module(f"PIL.{plugin}ImagePlugin")
                # Unlike `Image.open`, a reader gives the cause of a failure, and has no limit.
                readers = {"Jpeg": "jpeg_factory", "Jpeg2K": "Jpeg2KImageFile"}
                return format, getattr(module, readers.get(plugin, f"{plugin}ImageFile"))(stream)
        raise DamagedError("it is not an image" if self._start else "it is empty")

    def _bit_depth(self) -> int:
        """The bits of each sample. Pillow does not tell them, so they come from the header."""
        start, image = self._start, self.image
        if self.format == "PNG":
            return start[24]
        if self.format == "TIFF":
            return int(max(self.tags.get(_BITS_PER_SAMPLE) or [1]))
        if self.format == "Netpbm" and isinstance(arguments := image.tile[0].args, tuple):
            return max(int(arguments[-1]).bit_length(), 8)  # of the largest value
        if self.format == "JPEG 2000":
            depth = re.search(rb"ihdr.{10}(.)|\xff\x4f\xff\x51.{38}(.)", start, re.DOTALL)
            return (ord(depth[1] or depth[2]) & 0x7F) + 1 if depth else 8
        depth = re.search(rb"pixi.{5}(.)", start, re.DOTALL) if self.format == "AVIF" else None
        return ord(depth[1]) if depth else 8

    def _diagnosed(self, error: Exception) -> UnreadableError:
        if isinstance(error, Image.DecompressionBombError) or "too large" in str(error).lower():
            return TooLargeError(f"the {self.format} file expands too far ({error})")
        # For a compression that it does not know, Pillow gives only the number.
        rare = self.tags.get(_COMPRESSION, 1) not in _COMMON_TIFF or str(error).isdigit()
        if rare or _LACKING.search(str(error)):
            return UnsupportedError(f"it is a kind of {self.format} that is not read ({error})")
        return DamagedError(f"the {self.format} file is corrupt or cut short ({error})")


@contextmanager
def opened(item: Item) -> Iterator[Picture]:
    with item.seekable() as stream:
        yield Picture(item, stream)
