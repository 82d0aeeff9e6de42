"""The encoding and line ends of a merge."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from binoc_vcs.frozen import frozen
from binoc_vcs.rules import decoding
from binoc_vcs.rules.decoding import Encoding
from binoc_vcs.rules.merge.text import LINE_END, Lines
from binoc_vcs.tables.merge.versions import changed


@frozen
class Form:
    """How the merge is written down. In each aspect it follows the side that changed that."""

    encodings: Sequence[Encoding]
    """The first is used. A second is the one that theirs chose, if both sides chose one."""
    final_line_end: bool
    usual_end: bytes
    new_end: bytes | None
    """What a side turned all line ends into."""

    @classmethod
    def of(cls, versions: Sequence[Lines], ends: Sequence[bytes | None]) -> Form:
        """`ends` has each version's one line end, if it has one."""
        new_end = next((end for end in ends[1:] if end and end != ends[0]), None)
        usual = new_end or next(filter(None, (v.usual_end for v in versions[1:])), b"\n")
        finals = [version.final_line_end for version in versions]
        final = changed(*finals) if versions[0].data else any(finals)
        return cls(_encodings([version.encoding for version in versions]), final, usual, new_end)

    @property
    def narrowest(self) -> Encoding:
        return min(self.encodings, key=lambda encoding: encoding.codec.startswith("utf"))

    def converts(self, version: Lines) -> bool:
        """Whether a version has characters that the merge writes in another encoding."""
        own = version.encoding
        return own.name != "ASCII" and any(e.codec != own.codec for e in self.encodings)

    def ended(self, lines: bytes) -> bytes:
        """Text outside the records, with the line ends of the merge."""
        return LINE_END.sub(self.new_end, lines) if self.new_end else lines

    def can_write(self, data: bytes) -> bool:
        try:
            for encoding in self.encodings:
                _encoded(data, encoding)
        except UnicodeError:
            return False
        return True

    def written(self, data: bytes, *, finish: bool = True) -> bytes:
        """The whole file. A line that its encoding cannot hold, in a conflict, is left in UTF-8."""
        encoding = self.encodings[0]
        if finish and not self.final_line_end:
            data = data.removesuffix(b"\n").removesuffix(b"\r")
        try:
            return encoding.bom + _encoded(data, encoding)
        except UnicodeError:
            lines = data.splitlines(keepends=True)
            return encoding.bom + b"".join(
                _encoded(line, encoding) if self.can_write(line) else line for line in lines
            )


def _encodings(versions: Sequence[Encoding]) -> list[Encoding]:
    """Plain ASCII is no sign of an encoding, unless it takes the place of UTF-16 or UTF-32."""
    base, *sides = versions
    wide = base.codec.startswith(("utf-16", "utf-32"))
    telling = [side for side in sides if wide or not _is_plain(side)]
    if chosen := [side for side in telling if side.codec != base.codec or _is_plain(base)]:
        bom = next((e.bom for e in chosen if e.bom and e.codec == chosen[0].codec), b"")
        return [replace(chosen[0], bom=bom), *chosen[1:]]
    return [replace(base, bom=changed(*(version.bom for version in versions)))]


def _is_plain(encoding: Encoding) -> bool:
    return encoding.name == "ASCII" and not encoding.bom


def _encoded(data: bytes, encoding: Encoding) -> bytes:
    if encoding.codec == "utf-8":
        return data
    return encoding.encode(data.decode("utf-8", decoding.FALLBACK))
