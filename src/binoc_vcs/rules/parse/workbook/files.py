"""Open a workbook by what it holds, whatever its name says, and name what is wrong with it."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from binoc_vcs.rules.faults import is_about_content
from binoc_vcs.rules.parse.workbook.grid import Book
from binoc_vcs.sdk import DamagedError, Item, UnsupportedError
from binoc_vcs.sdk.data.capacity import Capacity, Footprint

_ZIP = b"PK"
_XLS = (b"\xd0\xcf", b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08")
"""How a compound file starts, and the bare streams of early versions."""
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")
_XLS_FOOTPRINT = Footprint(10)
_PER_EXPANDED_BYTE = 3
"""The bytes of memory that a zipped workbook takes, for each that its parts expand to."""
_ENCRYPTED = "the workbook is encrypted with a password"


@contextmanager
def opened(file: Item, capacity: Capacity) -> Iterator[Book]:
    try:
        if Book not in file.cache:
            file.cache[Book] = _open(file, capacity)
        yield file.cache[Book]
    except Exception as error:
        if not is_about_content(error):
            raise
        if "is encrypted" in str(error):
            raise UnsupportedError(_ENCRYPTED) from error
        if isinstance(error, NotImplementedError):
            raise UnsupportedError(f"the workbook is zipped in an unusual way ({error})") from error
        cause = f" ({error})" if str(error) else ""
        raise DamagedError(f"the workbook is corrupt or cut short{cause}") from error


def _open(file: Item, capacity: Capacity) -> Book:
    with file.open() as stream:
        start = stream.read(len(_ZIP))
    if start in _XLS:
        from binoc_vcs.rules.parse.workbook.xls import Xls

        capacity.check_whole(file, _XLS_FOOTPRINT)
        if _ENCRYPTED_PACKAGE in (data := file.read()):
            raise UnsupportedError(_ENCRYPTED)
        return Xls(data)
    if start != _ZIP:
        raise DamagedError("it is not a workbook")
    from binoc_vcs.rules.parse.workbook import ods, package, xlsb, xlsx

    archive = zipfile.ZipFile(file.seekable())
    parts_read = (part for part in archive.infolist() if part.filename.endswith((".xml", ".bin")))
    capacity.check_memory(_PER_EXPANDED_BYTE * sum(part.file_size for part in parts_read))
    if "mimetype" in archive.namelist() or "content.xml" in archive.namelist():
        return ods.Ods(archive, capacity)
    parts = package.OfficePackage(archive)
    if parts.workbook not in parts.members:
        raise DamagedError("it is a zip archive with no workbook in it")
    return xlsb.Xlsb(parts) if parts.workbook.endswith(".bin") else xlsx.Xlsx(parts)
