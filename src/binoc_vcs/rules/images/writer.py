"""Explain an image. Pillow loads only when one has changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from binoc_vcs.rules.images.names import IMAGE, ITEM_TYPE
from binoc_vcs.sdk import Context, Descriptor, Edit, Explanation, Pair, words

if TYPE_CHECKING:
    from binoc_vcs.sdk.previews import Allowance, ImagePreview


class ImageWriter:
    descriptor = Descriptor(name="binoc.write.image", formats=(IMAGE,))

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        if pair.left and pair.right:
            from binoc_vcs.rules.images import story

            return story.explain(pair.left.item, pair.right.item)
        verb, summary = (
            ("item.add", "new image") if pair.right else ("item.remove", "image removed")
        )
        return Explanation(ITEM_TYPE, (Edit(verb, summary, tags=words.tags("content-changed")),))

    def preview(self, pair: Pair, allowance: Allowance, context: Context) -> ImagePreview:
        from binoc_vcs.rules.images.thumbnails import preview

        return preview(pair)
