"""Zip names and zstd frames, as other programs write them."""

import io
import struct
import zipfile
import zlib

import pytest
from files import zipped, zstd
from support import TREES, compare, node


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


def frame(header, content):
    """A zstd frame of one block that is stored as it is."""
    return b"\x28\xb5\x2f\xfd" + header + (len(content) << 3 | 1).to_bytes(3, "little") + content


DATA = TREES.encode()


@pytest.mark.parametrize(
    "stream",
    [b"\x50\x2a\x4d\x18\0\0\0\0" + zstd(DATA[:20]) + zstd(DATA[20:]), frame(b"\0\xa8", DATA)],
    ids=["several frames after a skipped one", "a window of 2 GiB"],
)
def test_zstd_is_read_however_it_was_packed(stream):
    assert not compare({"t.csv.zst": zstd(DATA)}, {"t.csv.zst": stream}).changed


@pytest.mark.parametrize(
    ("stream", "reason"), [(zstd(DATA)[:-3], "damaged"), (frame(b"\1\0\7", DATA), "unsupported")]
)
def test_a_cut_zstd_stream_is_told_from_one_that_needs_a_dictionary(stream, reason):
    assert node(compare({}, {"t.csv.zst": stream}), "t.csv.zst/>t.csv").details["unread"] == {
        "to": reason
    }
