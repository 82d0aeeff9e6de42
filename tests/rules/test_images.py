"""Images are told by size, mode, format, pixels and metadata, and opened only when paired."""

import io
import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw, TiffImagePlugin
from support import compare, node, summaries

from binoc_vcs.rules.images import pixels
from binoc_vcs.sources import git


def photo(seed=0, size=(64, 64)):
    noise = np.random.default_rng(seed).integers(0, 255, (8, 8, 3), dtype="u1")
    return Image.fromarray(noise).resize(size)


def saved(image, format="PNG", **options):
    image.save(data := io.BytesIO(), format, **options)
    return data.getvalue()


def redacted():
    ImageDraw.Draw(image := photo()).rectangle((16, 20, 35, 39), "black")
    return image


def exif(**tags):
    found = Image.Exif()
    found.update({int(number[1:]): value for number, value in tags.items()})
    return found


def mask(indexes, palette):
    image = Image.frombytes("P", (2, 2), bytes(indexes))
    image.putpalette(palette)
    return saved(image)


def deep_colour(low_byte):
    """One pixel of 16-bit RGB, which Pillow cannot write."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 16, 2, 0, 0, 0)
    data = b"IDAT" + zlib.compress(bytes([0, 9, low_byte, 9, 9, 9, 9]))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, data, b"IEND")))


def raster(value, origin=0.0, **options):
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags[33922] = (0.0, 0.0, 0.0, origin, 5.0, 0.0)
    image = Image.fromarray(np.array([[np.nan, value]], "f4"))
    return saved(image, "TIFF", tiffinfo=tags, **options)


def film(*seeds, **options):
    first, *rest = map(photo, seeds)
    return saved(first, "GIF", save_all=True, append_images=rest, **options)


PHOTO, JPEG = saved(photo()), saved(photo(), "JPEG")
RED_BLUE, BLUE_RED = [255, 0, 0, 0, 0, 255], [0, 0, 255, 255, 0, 0]
CASES = {
    "Resized from 64×64 to 32×32": (PHOTO, saved(photo(size=(32, 32)))),
    "Size changed from 64×64 to 64×20": (PHOTO, saved(photo(size=(64, 20)))),
    "Colour mode changed from RGB to greyscale": (PHOTO, saved(photo().convert("L"))),
    "Colour mode changed from 16-bit RGB to RGB": (deep_colour(0), saved(photo(size=(1, 1)))),
    "Converted from PNG to JPEG": (PHOTO, JPEG),
    "Converted from PNG to JPEG; pixels changed": (PHOTO, saved(photo(1), "JPEG")),
    "Converted from PNG to WebP; pixels identical": (PHOTO, saved(photo(), "WEBP", lossless=True)),
    "Converted from PNG to TIFF; pixels identical": (PHOTO, saved(photo(), "TIFF")),
    "Converted from PNG to JPEG 2000; other metadata added; pixels identical": (
        PHOTO,
        saved(photo(), "JPEG2000", comment="Scanned"),
    ),
    "Converted from PNG to Netpbm; pixels identical": (PHOTO, saved(photo(), "PPM")),
    "Converted from PNG to AVIF": (PHOTO, saved(photo(), "AVIF")),
    "Re-encoded; pixels identical": (PHOTO, saved(photo(), compress_level=1)),
    "Pixels changed slightly, as in lossy compression": (JPEG, saved(photo(), "JPEG", quality=40)),
    "Pixels changed": (JPEG, saved(redacted(), "JPEG")),
    "EXIF data and GPS position removed; pixels identical": (
        saved(photo(), "JPEG", exif=exif(t271="Maker", t34853={1: "N"})),
        JPEG,
    ),
    "Resized from 64×64 to 8×8; orientation tag removed": (
        saved(photo(), "JPEG", exif=exif(t274=6)),
        saved(photo(size=(8, 8)), "JPEG"),
    ),
    "Palette changed": (mask([0, 1, 1, 1], RED_BLUE), mask([0, 1, 1, 1], BLUE_RED)),
    "Palette renumbered; colours identical": (
        mask([0, 1, 1, 1], RED_BLUE),
        mask([1, 0, 0, 0], BLUE_RED),
    ),
    "No change in the part of the pixels that is read": (deep_colour(0), deep_colour(1)),
    "Georeferencing changed; pixels identical": (raster(1), raster(1, origin=3.0)),
    "Number of frames changed from 2 to 3": (film(1, 2), film(1, 2, 3)),
    "Pixels identical; a frame's metadata may differ": (
        film(1, 2, duration=[50, 90]),
        film(1, 2, duration=[70, 90]),
    ),
}


@pytest.mark.parametrize("expected", CASES)
def test_what_changed_is_named(expected):
    old, new = CASES[expected]
    found = node(compare({"a.png": old}, {"a.png": new}), "a.png")
    assert (found.summary, found.item_type) == (expected, "image")
    only_form = re.fullmatch("(Converted|Re-encoded)[^;]*; pixels identical", expected) is not None
    assert ("binoc.format-only" in found.tags) == only_form


def test_changed_pixels_are_counted_and_located_outside_the_edit():
    found = node(compare({"a.png": PHOTO}, {"a.png": saved(redacted())}), "a.png")
    assert found.details["edits"] == [{"verb": "image.edit", "params": {}}]
    assert found.details["pixels"] == {"changed": 400, "total": 4096, "box": [16, 20, 35, 39]}
    [fact] = found.detail_blocks[0].examples
    assert fact.after == "400 of 4,096 pixels changed, within x 16 to 35 and y 20 to 39"


@pytest.mark.parametrize(
    ("old", "new", "total"),
    [(raster(1), raster(2), 2), (film(1, 2), film(1, 3), 8192)],
    ids=["beside a NaN", "in a later frame"],
)
def test_no_changed_pixel_is_missed(old, new, total):
    counts = node(compare({"a.tif": old}, {"a.tif": new}), "a.tif").details["pixels"]
    assert counts["total"] == total
    assert 0.49 * total <= counts["changed"] <= 0.5 * total


def test_pixels_are_decoded_only_if_the_headers_agree_and_under_the_limit(monkeypatch):
    cut = saved(photo(size=(32, 32)))[:200]
    assert compare({"a.png": PHOTO}, {"a.png": cut}).complete
    monkeypatch.setattr(pixels, "MAX_PIXELS", 4095)
    changeset = compare({"a.png": PHOTO}, {"a.png": PHOTO[:200]})
    assert summaries(changeset)["a.png"].endswith("the file changed; pixels not compared")
    assert [d.code for d in changeset.diagnostics] == ["binoc.pixels_not_compared"]


def test_one_stem_in_one_folder_is_one_image():
    before = {"x/1.png": PHOTO, "x/2.png": saved(photo(2)), "x/2.bmp": saved(photo(2), "BMP")}
    after = {"x/1.JPG": JPEG, "x/2.jpg": saved(photo(2), "JPEG"), "y/1.gif": film(1)}
    changeset = compare(before, after)
    assert node(changeset, "x/1.JPG").details["edits"] == [
        {"verb": "image.convert", "params": {"from": "PNG", "to": "JPEG"}}
    ]
    assert [node(changeset, path).action for path in ("x/2.jpg", "y/1.gif")] == ["add", "add"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"<html>Not found</html>", "damaged"),
        (b"", "damaged"),
        (PHOTO[:300], "damaged"),
        (saved(photo(), "TIFF")[:20], "damaged"),
        (
            raster(1).replace(b"\x02\x01\x03\0\x01\0\0\0\x20", b"\x02\x01\x03\0\x01\0\0\0\x40"),
            "unsupported",
        ),
        (
            raster(1).replace(
                b"\x03\x01\x03\0\x01\0\0\0\x01\0", b"\x03\x01\x03\0\x01\0\0\0\x47\x88"
            ),
            "unsupported",
        ),
    ],
    ids=["a web page", "empty", "cut PNG", "cut TIFF", "64-bit TIFF", "LERC TIFF"],
)
def test_damage_is_told_from_what_is_not_read(content, reason):
    found = node(compare({"a.png": PHOTO}, {"a.png": content}), "a.png")
    assert found.details["unread"] == {"to": reason}


def test_images_that_came_went_or_moved_are_not_opened(repo, monkeypatch):
    def image(seed):  # a blob of under 1 kB is read, as it may be a pointer
        return saved(photo(seed, (24, 24)), "BMP")

    repo.commit({"a/1.bmp": image(1), "a/2.bmp": image(2), "a/3.bmp": image(3)})
    repo.commit({"a/1.bmp": None, "a/2.bmp": None, "b/5.bmp": image(2), "a/4.bmp": image(4)})
    opened = []
    monkeypatch.setattr(git.GitItem, "open", lambda item: opened.append(item.name))
    changeset = repo.diff("HEAD~", "HEAD")
    assert not opened
    found = {n.path: (n.action, n.item_type) for n in changeset.root.walk() if "." in n.path}
    assert found == {
        "a/1.bmp": ("remove", "image"),
        "a/4.bmp": ("add", "image"),
        "b/5.bmp": ("move", "image"),
    }


def test_history_covers_a_datasets_images_and_not_a_manuals(repo):
    data = ["data/1.png", "images/cat/1.png", "coco/train2017/1.png", "raw_data/a/1.png"]
    other = ["logo.png", "images/logo.png", "docs/data/plot.png", "latest/1.png", "data.png"]
    repo.commit({path: saved(photo(n)) for n, path in enumerate(data + other)})
    told = repo.binoc("changelog", "HEAD~..HEAD", "--verbosity", "full")
    assert [path for path in data + other if f"**{path}**" in told.replace("\\", "")] == data
