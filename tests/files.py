"""Write files of many formats as bytes, and read a table back."""

import io
import tarfile
import zipfile

import openpyxl
import pyarrow.parquet


def zipped(**members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(mode, **members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def zstd(content):
    return pyarrow.compress(content, "zstd", asbytes=True)


def parquet(table, **options):
    pyarrow.parquet.write_table(table, data := io.BytesIO(), **options)
    return data.getvalue()


def xlsx(rows, edit=None, **more):
    """A workbook with the sheet `t`, which `edit` may change, and more sheets by name."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, lines in {"t": rows, **more}.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    if edit:
        edit(book["t"])
    book.save(data := io.BytesIO())
    return data.getvalue()


def cells(table):
    """Every row of a `Table`, as lists."""
    batches = (batch if isinstance(batch, list) else batch.rows() for batch in table.read())
    return [list(row) for batch in batches for row in batch]
