"""The error cells of an xlsx sheet, such as #REF!, which calamine reads as empty."""

import re
import zipfile
from collections.abc import Iterator
from functools import reduce

from binoc_vcs.sdk import Item

_ERROR = re.compile(
    rb'<c\b(?=[^>]*\bt="e")[^>]*\br="([A-Z]+)(\d+)"[^>]*>(?:(?!</c>).)*?<v>([^<]*)</v>', re.DOTALL
)


def errors(file: Item, sheet: str) -> Iterator[tuple[int, int, str]]:
    """Row, column and text, counted from 0. Other workbook formats give none."""
    from xml.etree.ElementTree import fromstring

    with file.seekable() as stream:
        try:
            archive = zipfile.ZipFile(stream)
            sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
            [ids] = (set(found.attrib.values()) for found in sheets if found.get("name") == sheet)
            links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            target = next(link.get("Target", "") for link in links if link.get("Id") in ids)
            data = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        except (zipfile.BadZipFile, KeyError, ValueError, StopIteration):
            return
    for letters, row, text in _ERROR.findall(data) if b't="e"' in data else ():
        column = reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)
        yield int(row) - 1, column - 1, text.decode()
