"""The zip of parts that xlsx and xlsb files are, and how its parts point at each other."""

from __future__ import annotations

import posixpath
import zipfile
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree


class Relation(NamedTuple):
    kind: str
    """The last word of its type, such as "worksheet" or "styles"."""
    part: str


class OfficePackage:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.members = {_folded(info.filename): info for info in archive.infolist()}
        found = (r.part for r in self._relations("").values() if r.kind == "officeDocument")
        self.workbook = next(found, "xl/workbook.xml")
        self.relations = self._relations(self.workbook)
        """The parts that the workbook points at, by id."""

    def open(self, part: str) -> IO[bytes]:
        return self.archive.open(self.members[part])

    def xml(self, part: str) -> ElementTree.Element:
        with self.open(part) as stream:
            return ElementTree.parse(stream).getroot()

    def find(self, kind: str) -> str | None:
        """The workbook's one part of a kind. Some writers include it without pointing at it."""
        folder, suffix = posixpath.dirname(self.workbook), posixpath.splitext(self.workbook)[1]
        named = [relation.part for relation in self.relations.values() if relation.kind == kind]
        usual = _folded(f"{folder}/{kind}{suffix}")
        return next((part for part in (*named, usual) if part in self.members), None)

    def _relations(self, part: str) -> dict[str, Relation]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            link.get("Id", ""): Relation(
                link.get("Type", "").rpartition("/")[2],
                self._target(folder, link.get("Target", "")),
            )
            for link in (self.xml(listing) if listing in self.members else ())
        }

    def _target(self, folder: str, target: str) -> str:
        spellings = posixpath.join("/", folder, target), target, f"{folder}/{unquote(target)}"
        parts = list(map(_folded, spellings))
        return next((part for part in parts if part in self.members), parts[0])


def _folded(name: str) -> str:
    """The names of parts ignore case."""
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/").lower()
