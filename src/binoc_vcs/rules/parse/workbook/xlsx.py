"""The xlsx and xlsm formats."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, tostring

from binoc_vcs.rules import references
from binoc_vcs.rules.parse import typed
from binoc_vcs.rules.parse.workbook import numbers
from binoc_vcs.rules.parse.workbook.grid import ErrorValue, SheetGrid
from binoc_vcs.rules.parse.workbook.package import OfficePackage

_CHUNK = 1 << 16
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_PRESERVE = "{http://www.w3.org/XML/1998/namespace}space"
_READ_OR_STYLING = re.compile(
    r"\[content_types\]\.xml|_rels/\.rels|docprops/(app|core|thumbnail)\..*|.*/_rels/workbook.*"
    r"|.*/(workbook|sharedstrings|styles|calcchain)\.xml|.*/(theme|printersettings)/.*"
    r"|.*/worksheets/[^/]*"
)
"""The parts that need no hash of their bytes, to know that nothing unread has changed."""
_BESIDE_CELLS = re.compile(
    rb"<((?:\w+:)?(?:dataValidations|hyperlinks|extLst))\b.*?</\1>", re.DOTALL
)
_END_OF_CELLS = re.compile(rb"</(?:\w+:)?sheetData>|sheetData\s*/>")
_PROPERTIES = ("title", "subject", "description", "keywords", "category", "version")


class Xlsx:
    dialect = "xlsx"
    unread = "a comment, a link, a name, a chart or a property"

    def __init__(self, package: OfficePackage) -> None:
        self.package = package
        self.workbook = package.xml(package.workbook)
        self.parts = {}
        for sheet in self.workbook.iterfind("{*}sheets/{*}sheet"):
            link = next(value for name, value in sheet.items() if name.endswith("}id"))
            if package.relations[link].kind == "worksheet":
                self.parts[sheet.attrib["name"]] = package.relations[link].part
        self.sheets = list(self.parts)

    def grid(self, sheet: str) -> SheetGrid:
        grid, shared, row = SheetGrid(), _SharedFormulas(), -1
        readings, strings, column_numbers = self._readings, self._strings, references.column_number
        # This loop is most of a workbook's cost, so it deals with numbers and texts itself.
        for element in self._children(self.parts[sheet], "*/{*}sheetData"):
            row, column = int(element.get("r") or row + 2) - 1, -1
            namespace, values = element.tag.removesuffix("row"), grid.rows.get(row, {})
            value_tag, formula_tag = f"{namespace}v", f"{namespace}f"
            for cell in element:
                place = cell.get("r")
                column = column_numbers(place.rstrip("0123456789")) if place else column + 1
                if not len(cell):
                    continue
                if (formula := cell.find(formula_tag)) is not None:
                    shared.add(formula, row, column)
                stored, kind = cell.findtext(value_tag), cell.get("t", "n")
                if stored and kind == "n":
                    values[column] = _number(stored, readings.get(cell.get("s", "0")))
                elif stored and kind == "s":
                    if text := strings[int(stored)]:
                        values[column] = text
                elif (value := self._value(cell, kind, stored)) not in (None, ""):
                    values[column] = value
            if values:
                grid.rows[row] = values
        grid.formulas = shared.resolved()
        return grid

    def unread_digest(self) -> str:
        members = sorted(self.package.members.items())
        files = ((name, info) for name, info in members if not info.is_dir())
        texts = [
            f"{name} {info.CRC}" for name, info in files if not _READ_OR_STYLING.fullmatch(name)
        ]
        texts += [
            f"{s.get('name')} {s.get('state', 'visible')}"
            for s in self.workbook.iterfind("*/{*}sheet")
        ]
        texts += [str(tostring(name)) for name in self.workbook.iterfind("*/{*}definedName")]
        if "docprops/core.xml" in self.package.members:
            core = self.package.xml("docprops/core.xml")
            texts += [core.findtext(f"{{*}}{name}", "") for name in _PROPERTIES]
        for part in self.parts.values():
            texts += [str(found[0]) for found in _BESIDE_CELLS.finditer(self._after_cells(part))]
        return typed.digest(texts)

    def _value(self, cell: Element, kind: str, stored: str | None) -> Any:
        if kind == "inlineStr" and (inline := cell.find("{*}is")) is not None:
            return _text(inline)
        if not stored:
            return None
        if kind == "b":
            return stored not in ("0", "false")
        if kind == "e":
            return ErrorValue(stored)
        return numbers.iso_moment(stored) if kind == "d" else _unescaped(stored)

    @cached_property
    def _strings(self) -> list[str]:
        part = self.package.find("sharedStrings")
        return list(map(_text, self._children(part, "*"))) if part else []

    @cached_property
    def _readings(self) -> dict[str, numbers.Reading]:
        if not (part := self.package.find("styles")):
            return {}
        styles, settings = self.package.xml(part), self.workbook.find("{*}workbookPr")
        formats = {
            int(format.attrib["numFmtId"]): format.get("formatCode", "")
            for format in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        ids = (int(style.get("numFmtId") or 0) for style in styles.iterfind("{*}cellXfs/{*}xf"))
        from_1904 = settings is not None and settings.get("date1904") in ("1", "true")
        return {str(n): r for n, r in numbers.readings(ids, formats, from_1904=from_1904).items()}

    def _children(self, part: str, path: str) -> Iterator[Element]:
        """Stream the children of one element of a part. Each is dropped once it is complete."""
        builder = TreeBuilder()
        document, parser = builder.start("document", {}), XMLParser(target=builder)
        with self.package.open(part) as stream:
            while chunk := stream.read(_CHUNK):
                parser.feed(chunk)
                if (parent := document.find(path)) is not None:
                    yield from parent[:-1]
                    del parent[:-1]
        parser.close()
        yield from document.iterfind(f"{path}/*")

    def _after_cells(self, part: str) -> bytes:
        with self.package.open(part) as stream:
            previous = b""
            while chunk := stream.read(_CHUNK):
                if b"sheetData" in (both := previous + chunk) and _END_OF_CELLS.search(both):
                    return both + stream.read()
                previous = chunk
        return b""


class _SharedFormulas:
    """The formulas of a sheet. One that was filled down is written once, for all its cells."""

    def __init__(self) -> None:
        self.own: dict[tuple[int, int], str] = {}
        self.models: dict[str | None, tuple[int, int]] = {}
        self.copies: dict[tuple[int, int], str | None] = {}

    def add(self, formula: Element, row: int, column: int) -> None:
        kind = formula.get("t")
        if formula.text:
            self.own[row, column] = (
                f"{{={formula.text}}}" if kind == "array" else f"={formula.text}"
            )
        if kind == "shared" and formula.text:
            self.models[formula.get("si")] = row, column
        elif kind == "shared":
            self.copies[row, column] = formula.get("si")

    def resolved(self) -> dict[tuple[int, int], str]:
        return self.own | {
            (row, column): references.moved(self.own[model], row - model[0], column - model[1])
            for (row, column), group in self.copies.items()
            if (model := self.models.get(group))
        }


def _number(stored: str, reading: numbers.Reading | None) -> Any:
    try:
        return reading(float(stored)) if reading else float(stored)
    except ValueError:  # some writers leave out the type of a text
        return stored


def _text(item: Element) -> str:
    """A string, plain or in runs, without its phonetic guide."""
    tag = item.tag[:-2] + "t"
    if len(item) == 1 and item[0].tag == tag and not item[0].attrib:
        return _unescaped((item[0].text or "").strip(" \t\r\n"))
    pieces = [piece for run in item for piece in run.iter(tag) if not run.tag.endswith("rPh")]
    return _unescaped(
        "".join(
            text if piece.get(_PRESERVE) == "preserve" else text.strip(" \t\r\n")
            for piece in pieces
            if (text := piece.text)
        )
    )


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text
