"""The edits between two images.

A folder's summary states an edit once for all the images that share it. So edits hold nothing
that is one file's own, such as a count of pixels; that goes into a block and the details.
"""

from __future__ import annotations

from collections.abc import Iterator

from binoc_vcs.rules.images import metadata, pixels
from binoc_vcs.rules.images.names import ITEM_TYPE
from binoc_vcs.rules.images.picture import Picture, opened
from binoc_vcs.rules.write import form
from binoc_vcs.sdk import FACTS, Block, Diagnostic, Edit, Example, Explanation, Item, words

_CHANGED = words.tags("content-changed")
_UNKNOWN = Edit("image.differs", "the file changed; pixels not compared", tags=_CHANGED)
_OVER_LIMIT = Diagnostic(
    "suggestion",
    "binoc.pixels_not_compared",
    f"Pixels are compared in images of up to {pixels.MAX_PIXELS:,}, whose frames agree in size",
)


def explain(before: Item, after: Item) -> Explanation:
    # The new side comes first, so that damage to the old does not hide its own.
    with opened(after) as new, opened(before) as old:
        edits = list(_header_edits(old, new))
        if (old.size, old.mode, old.frames) != (new.size, new.mode, new.frames):
            known = "PNG" not in (old.format, new.format)  # its metadata may follow its pixels
            return Explanation(ITEM_TYPE, (*edits, *(_metadata_edits(old, new) if known else ())))
        within = new.size[0] * new.size[1] * new.frames <= pixels.MAX_PIXELS
        if found := within and pixels.compare(old, new):
            return _by_pixels(old, new, found, edits)
        return Explanation(ITEM_TYPE, (*edits, _UNKNOWN), diagnostics=(_OVER_LIMIT,))


def _header_edits(old: Picture, new: Picture) -> Iterator[Edit]:
    if old.format != new.format:
        tags = words.tags("serialization-change")
        yield _from_to("image.convert", "converted", old.format, new.format, tags)
    if old.size != new.size:
        (a, b), (c, d) = old.size, new.size
        in_proportion = abs(a * d - b * c) <= max(a, b)  # but for rounding to whole pixels
        said = "resized" if in_proportion else "size changed"
        yield _from_to("image.resize", said, f"{a}×{b}", f"{c}×{d}")
    if old.mode != new.mode:
        yield _from_to("image.set_mode", "colour mode changed", old.mode, new.mode)
    if old.frames != new.frames:
        yield _from_to("image.set_frames", "number of frames changed", old.frames, new.frames)


def _from_to(
    verb: str, said: str, old: object, new: object, tags: frozenset[str] = _CHANGED
) -> Edit:
    return Edit(verb, f"{said} from {old} to {new}", {"from": old, "to": new}, tags)


def _metadata_edits(old: Picture, new: Picture) -> Iterator[Edit]:
    before, after = metadata.read(old), metadata.read(new)
    kinds: dict[str, list[str]] = {}
    for kind in sorted(before.keys() | after.keys(), key=str.lower):
        if before.get(kind) != after.get(kind):
            change = "added" if kind not in before else "changed" if kind in after else "removed"
            kinds.setdefault(change, []).append(kind)
    for change, names in kinds.items():
        summary, params = f"{words.series(names)} {change}", {"change": change, "kinds": names}
        yield Edit("image.metadata", summary, params, words.tags("metadata-change"))


def _by_pixels(
    old: Picture, new: Picture, found: pixels.PixelDifference, conversion: list[Edit]
) -> Explanation:
    about = list(_metadata_edits(old, new))
    if not found.box:
        return Explanation(ITEM_TYPE, tuple(_same_colours(old, new, found, conversion, about)))
    details = {"pixels": {"changed": found.changed, "total": found.total, "box": list(found.box)}}
    if found.slight and (old.may_be_lossy or new.may_be_lossy):
        edit = Edit("image.recompress", "pixels changed slightly, as in lossy compression")
        edits = conversion or [edit]  # a conversion to such a format implies it
        return Explanation(ITEM_TYPE, (*edits, *about), details, tags=_CHANGED)
    fact = f"{found.changed:,} of {words.count(found.total, 'pixel')} changed"
    left, top, right, bottom = found.box
    if (right - left + 1, bottom - top + 1) != new.size:
        fact += f", within x {left} to {right} and y {top} to {bottom}"
    recoloured = new.mode == "palette" and new.frames == 1 and not found.indexes_changed
    verb, what = ("image.recolour", "palette") if recoloured else ("image.edit", "pixels")
    edits = [*conversion, Edit(verb, f"{what} changed", tags=_CHANGED)]
    block = Block("pixels", FACTS, "", 1, (Example(after=fact),))
    return Explanation(ITEM_TYPE, (*edits, *about), details, (block,))


def _same_colours(
    old: Picture,
    new: Picture,
    found: pixels.PixelDifference,
    conversion: list[Edit],
    about: list[Edit],
) -> list[Edit]:
    if not (old.read_whole and new.read_whole):
        summary = "no change in the part of the pixels that is read"
        return [*conversion, *about, Edit("image.differs", summary)]
    if found.indexes_changed:
        summary = "palette renumbered; colours identical"
        return [*conversion, *about, Edit("image.reindex", summary, tags=_CHANGED)]
    if about:
        return [*conversion, *about, Edit("form.only", "pixels identical")]
    if new.frames > 1:  # the metadata of only one frame is compared
        return [*conversion, Edit("form.only", "pixels identical; a frame's metadata may differ")]
    return form.only(conversion, "pixels identical", "re-encoded")
