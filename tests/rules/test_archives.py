"""The names of zip members, as other programs write them."""

import io
import struct
import zipfile
import zlib

import pytest
from files import zipped
from support import TREES, compare


def unflagged(raw_name, extra=b""):
    """A zip whose one member has these bytes for a name, and no flag to say their encoding."""
    info = zipfile.ZipInfo("#" * len(raw_name))
    info.extra = extra
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(info, TREES)
    return data.getvalue().replace(info.filename.encode(), raw_name)


def unicode_path(raw_name, name):
    field = struct.pack("<BI", 1, zlib.crc32(raw_name)) + name.encode()
    return struct.pack("<HH", 0x7075, len(field)) + field


@pytest.mark.parametrize(
    ("name", "archive"),
    [
        ("données.csv", unflagged("données.csv".encode())),
        ("données.csv", unflagged("données.csv".encode("cp437"))),
        (
            "данные.csv",
            unflagged(raw := "данные.csv".encode("cp866"), unicode_path(raw, "данные.csv")),
        ),
        ("renamed.csv", unflagged(b"renamed.csv", unicode_path(b"former.csv", "förmer.csv"))),
    ],
    ids=["utf-8", "cp437", "unicode path", "stale unicode path"],
)
def test_a_name_reads_the_same_whichever_program_zipped_it(name, archive):
    assert not compare({"t.zip": zipped(**{name: TREES})}, {"t.zip": archive}).changed
