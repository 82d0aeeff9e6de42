"""What an image holds beside its pixels, by kind. Values are compared and never quoted."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from PIL import ExifTags

from binoc_vcs.rules.images.picture import Picture

_OTHER = "other metadata"
_KINDS = {
    "icc_profile": "colour profile",
    "xmp": "XMP data",
    "XML:com.adobe.xmp": "XMP data",
    "dpi": "resolution",
    "transparency": "transparent colour",
    "duration": "timing",
    "loop": "timing",
}
_STORAGE = (
    *("adobe", "adobe_transform", "background", "bbox", "blend", "compression", "disposal"),
    *("exif", "extension", "interlace", "jfif", "jfif_density", "jfif_unit", "jfif_version"),
    *("mpoffset", "progression", "progressive", "resolution", "timestamp", "version"),
)
"""Keys of Pillow's `info` that say how the pixels are stored, or that are read otherwise."""
_TIFF_STORAGE = (
    *(*range(254, 260), 262, 266, 273, *range(277, 285), 292, 293, 296, 317, 320),
    *(*range(322, 326), 330, 338, 339, 347, *range(512, 533), 700, 34675),
)
"""The tags for the layout of the pixels, and those that Pillow repeats in `info`."""
_GEOTIFF = (33550, 33922, 34264, 34735, 34736, 34737, 42113)
_NESTED = {ExifTags.IFD.Exif: "EXIF data", ExifTags.IFD.GPSInfo: "GPS position"}
_OFFSETS = (ExifTags.IFD.Interop,)
_JPEG_KNOWN = (b"JFIF", b"Exif", b"ICC_PROFILE", b"http://ns.adobe.com/xap/", b"Adobe", b"MPF")


def read(picture: Picture) -> dict[str, Any]:
    """Call it once the pixels are decoded, since PNG may keep metadata after them."""
    image = picture.image
    found: dict[str, dict[object, str]] = defaultdict(dict)
    with picture.decoding():
        for key, value in image.info.items():
            kind = _KINDS.get(str(key), _OTHER)
            if kind == "resolution":  # each format rounds it in its own unit; 1 means none
                stated = picture.format != "JPEG" or bool(image.info.get("jfif_unit"))
                value = stated and max(value) > 1 and [round(dots) for dots in value]
            idle = value is False or (kind == "timing" and picture.frames == 1)
            if key not in _STORAGE and not idle:
                found[kind][key if kind in (_OTHER, "timing") else kind] = repr(value)
        unknown = [
            data for _, data in getattr(image, "applist", ()) if not data.startswith(_JPEG_KNOWN)
        ]
        if unknown := unknown + getattr(image, "private_chunks", []):
            found[_OTHER]["segments"] = repr(unknown)
        try:
            for kind, tag, value in _exif(picture):
                found[kind][tag] = repr(value)
        except (SyntaxError, ValueError):  # cameras write broken EXIF into sound images
            found["EXIF data"]["raw"] = repr(image.info.get("exif"))
    return found


def _exif(picture: Picture) -> list[tuple[str, object, object]]:
    """The kind, number and value of each tag. TIFF's own tags are of the same scheme."""
    exif, found = picture.image.getexif(), list[tuple[str, object, object]]()
    # Pillow drops the orientation of a TIFF file as it decodes the pixels.
    for tag, value in (picture.tags or exif).items():
        if tag in _NESTED:
            inner = exif.get_ifd(tag).items()
            found += [
                (_NESTED[ExifTags.IFD(tag)], (tag, n), v) for n, v in inner if n not in _OFFSETS
            ]
        elif tag == ExifTags.Base.Orientation:
            found += [("orientation tag", tag, value)] if value != 1 else []
        elif tag in _GEOTIFF:
            found.append(("georeferencing", tag, value))
        elif not (picture.tags and tag in _TIFF_STORAGE):
            found.append(("TIFF tags" if picture.tags else "EXIF data", tag, value))
    return found
