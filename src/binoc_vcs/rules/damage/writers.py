"""State the damage to a whole file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from binoc_vcs.rules.damage import downloads, stray_lines, truncation
from binoc_vcs.rules.damage.content import FileVersion
from binoc_vcs.rules.pair.reading import batches, or_none
from binoc_vcs.rules.parse import dialect
from binoc_vcs.sdk import Context, Descriptor, Edit, Explanation, Pair, words
from binoc_vcs.sdk.data import DOCUMENT, TABLE

_MAX_CHARS = 60
_MAX_NAMED = 4


class FailedDownloadWriter:
    """Comes before the writers that would compare the data with an error message, cell by cell."""

    descriptor = Descriptor(name="binoc.write.failed_download")

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        old, new = _versions(pair, context)
        if not new or not _is_text_data(old, new):
            return None
        # What cannot be read is left to the next writers, which report it for both versions.
        if (gist := or_none(lambda: downloads.reply(old, new))) is None:
            return None
        for format in (TABLE, DOCUMENT):
            context.artifact(new.node, format)  # a parser that refuses the file says so itself
        said = "replaced by what looks like" if old else "new file that looks like"
        said += " the error message of a failed download"
        if context.shows_values(pair):
            said += f": {words.quote(gist, _MAX_CHARS)}"
        tags = words.tags("unreadable", "content-changed")
        if old and old.table and or_none(partial(any, batches(old.table))):
            tags |= words.tags("table-emptied")
        return Explanation("file", (Edit("file.failed_download", said, tags=tags),))


class DamageWriter:
    """Adds its alarms to what another writer said, or failed to say."""

    descriptor = Descriptor(name="binoc.write.damage", additive=True)

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        old, new = _versions(pair, context)
        if not new or (pair.link and pair.link.identical):
            return None
        if new.node.item.size() is None and new.is_refused:  # each look would inflate it again
            return None
        edits: list[Edit] = []
        # What cannot be read was reported by the writer that met it first.
        if or_none(lambda: _is_text_data(old, new)):
            edits += or_none(lambda: list(_stray_lines(pair, old, new))) or ()
            if old:
                edits += or_none(lambda: list(_lost_text(pair, old, new))) or ()
        elif old and or_none(lambda: _lost_bytes(pair, old, new)):
            edits.append(_cut_off(old, new))
        return Explanation("file", tuple(edits)) if edits else None


def _versions(pair: Pair, context: Context) -> tuple[FileVersion | None, FileVersion | None]:
    """Of plain files, and not of folders, sheets or sets of files."""
    old, new = (
        FileVersion(node, context) if node and node.item.kind == "file" and not node.like else None
        for node in (pair.left, pair.right)
    )
    return old, new


def _is_text_data(old: FileVersion | None, new: FileVersion) -> bool:
    """A table of a vague name may be too broken to be recognised, except by its old version."""
    same_name = old and old.node.item.name == new.node.item.name
    return new.is_text_data or bool(old and same_name and old.delimiter)


def _stray_lines(pair: Pair, old: FileVersion | None, new: FileVersion) -> Iterator[Edit]:
    delimiter = new.delimiter or (old.delimiter if old and not new.is_text_data else None)
    found = stray_lines.find(new, delimiter)
    if not (found.markers or found.pages):
        return
    former = (old and or_none(lambda: stray_lines.find(old, delimiter))) or stray_lines.StrayLines()
    if len(found.markers) > len(former.markers):
        said = f"merge markers {_at(found.markers)}"
        if found.disputed and new.context.shows_values(pair):
            said += f", around {_named(pair, old, new, found.disputed)}"
        params = {"count": len(found.markers), "line": found.markers[0]}
        yield Edit("file.conflict_markers", said, params, words.tags("conflict-markers"))
    if len(found.pages) > len(former.pages) and new.table and len(new.table.columns) > 1:
        said = f"a web page starts at line {found.pages[0]:,}, as after a failed download"
        yield Edit("file.web_page", said, {"line": found.pages[0]}, words.tags("unreadable"))


def _at(lines: Sequence[int]) -> str:
    return f"at line{'s' * (len(lines) > 1)} {words.series((f'{n:,}' for n in lines), _MAX_NAMED)}"


def _lost_text(pair: Pair, old: FileVersion, new: FileVersion) -> Iterator[Edit]:
    if cut := truncation.of_text(old, new):
        where = f" at line {cut.line:,}" if cut.line else ""
        if cut.kept and new.context.shows_values(pair):
            record = next(dialect.split(cut.whole, old.delimiter)) if old.delimiter else None
            ending = words.quote(_last(cut.kept.strip()))
            name = record and _row_names(pair, old, new, [record])
            where += f", within {name[0]}" if name else f", after {ending}"
        yield _cut_off(old, new, where)


def _lost_bytes(pair: Pair, old: FileVersion, new: FileVersion) -> bool:
    """An archive that still opens was cut, if at all, within a member, which says so itself."""
    size = new.node.item.size()
    if (size and pair.members is not None) or (size or 0) >= (old.node.item.size() or 0):
        return False
    return not old.is_text and truncation.of_bytes(old, new) is not None


def _cut_off(old: FileVersion, new: FileVersion, where: str = "") -> Edit:
    before, after = (version.node.item.size() for version in (old, new))
    if not where:
        where = (
            f" after {words.size(after)} of {words.size(before)}"
            if before and after
            else " before its first byte"
        )
    return Edit("file.truncated", f"cut off{where}", tags=words.tags("truncated"))


def _last(text: str) -> str:
    return text if len(text) <= _MAX_CHARS else f"…{text[1 - _MAX_CHARS :]}"


def _named(
    pair: Pair, old: FileVersion | None, new: FileVersion, found: Sequence[Sequence[str]]
) -> str:
    """The rows in a conflict, or where there is no table, its first line."""
    if names := _row_names(pair, old, new, found):
        listed = ", ".join(names[:_MAX_NAMED])
        return f"{listed} and others" if len(names) > _MAX_NAMED else words.series(names)
    return words.quote((new.delimiter or "").join(found[0]).strip(), _MAX_CHARS)


def _row_names(
    pair: Pair, old: FileVersion | None, new: FileVersion, found: Sequence[Sequence[str]]
) -> list[str]:
    """Name some records of a delimited table, if its columns stayed and a key or label fits."""
    if not (old and old.delimiter and old.table and new.table):
        return []
    if list(old.table.columns) != list(new.table.columns):
        return []
    from binoc_vcs.rules.table.record_names import record_names

    return or_none(partial(record_names, pair, old.table, new.table, found, new.context)) or []
