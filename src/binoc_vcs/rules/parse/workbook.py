"""Excel and OpenDocument workbooks, a table per sheet."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from binoc_vcs.rules.parse import header, typed, xlsx_errors
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Item,
    Node,
    TooLargeError,
    UnsupportedError,
)
from binoc_vcs.sdk.data import COLLECTION, Table, TablePart, table_settings

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_MAX_CELLS = 100_000_000
"""Of a sheet's used rectangle, which one stray cell can make vast."""


class Sheet(TablePart):
    def table(self, node: Node, context: Context) -> Table:
        with _opened(self.file) as book:
            sheet = book.get_sheet_by_name(self.name)
            if sheet.width * sheet.height > _MAX_CELLS:
                raise TooLargeError(f"the sheet spans over {_MAX_CELLS:,} cells")
            top, left = sheet.start or (0, 0)
            grid: list[list[Any]] = [[]] * top + sheet.to_python()
        rows = [[typed.cell(value) or "" for value in row] for row in grid]
        for row, column, error in xlsx_errors.errors(self.file, self.name):
            rows[row][column - left] = error
        rows = [row if any(row) else [] for row in rows]
        parse = table_settings(node, context).parse
        layout = header.locate(rows[: header.sample_size(parse)], parse)
        body = zip(*filter(None, grid[layout.start :]), strict=True)
        kinds = ({type(value) for value in column if value != ""} for column in body)
        return Table(
            columns=layout.columns,
            read=lambda: [list(filter(None, rows[layout.start :]))],
            format="sheet",
            types=typed.column_types(layout.columns, kinds),
            form=layout.form,
            guesses=layout.guesses,
            header_in_doubt=layout.header_in_doubt,
        )


class Workbook:
    descriptor = Descriptor(
        name="binoc.parse.workbook",
        suffixes=(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        formats=(COLLECTION,),
        data=True,
        opens=True,
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        from python_calamine import SheetTypeEnum

        with _opened(node.item) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets = [Sheet(name, node.item) for name in names]
        return Artifact(COLLECTION, self.descriptor.name, "workbook", parts=sheets)


@contextmanager
def _opened(file: Item) -> Iterator[CalamineWorkbook]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        if Workbook not in file.cache:
            with file.seekable() as stream:
                file.cache[Workbook] = CalamineWorkbook.from_filelike(stream)
        yield file.cache[Workbook]
    except CalamineError as error:
        if isinstance(error, PasswordError) or _ENCRYPTED in file.read():
            raise UnsupportedError("the workbook is encrypted with a password") from error
        raise DamagedError(f"it is not a workbook, or is cut short ({error})") from error
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # how Rust reports its own faults
            raise
        raise DamagedError(f"the workbook is damaged ({error})") from error
