"""Small copies of an image for a report. They hold pixels alone, and none of its metadata."""

from __future__ import annotations

import io

import numpy as np
from PIL import Image

from binoc_vcs.rules.images import pixels
from binoc_vcs.rules.images.picture import opened
from binoc_vcs.sdk import Item, Pair
from binoc_vcs.sdk.previews import ImagePreview, Thumbnail

_SIDE = 256
"""Pixels. A report shows half as many, so that they stay sharp on a dense screen."""
_JPEG_QUALITY = 80
_WHITE = 255


def preview(pair: Pair) -> ImagePreview:
    """Two versions that look the same are shown as one."""
    before, after = (_thumbnail(node.item) if node else None for node in (pair.left, pair.right))
    return ImagePreview(None if before == after else before, after)


def _thumbnail(item: Item) -> Thumbnail | None:
    """Of the first frame. None if the image is too large to decode."""
    with opened(item) as picture, picture.decoding():
        if picture.size[0] * picture.size[1] > pixels.MAX_PIXELS:
            return None
        picture.image.draft(None, (_SIDE, _SIDE))  # lets a JPEG decode at a smaller scale
        image = _in_eight_bits(picture.image)
        image.thumbnail((_SIDE, _SIDE))
        photo = picture.may_be_lossy and image.mode == "RGB"
    image.info.clear()
    image.save(data := io.BytesIO(), "JPEG" if photo else "PNG", quality=_JPEG_QUALITY)
    return Thumbnail("image/jpeg" if photo else "image/png", data.getvalue(), *image.size)


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Deep greyscale is stretched over its own range, since Pillow would clip it to white."""
    if image.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        levels = (levels - levels.min()) * (_WHITE / (np.ptp(levels) or 1))
        return Image.fromarray(levels.astype(np.uint8))
    return image.convert("RGBA" if image.has_transparency_data else "RGB")
