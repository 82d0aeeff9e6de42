"""CHANGELOG.md: blocks between markers are ours, and every other byte is the user's."""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote
from zlib import crc32

from binoc_vcs import atomic
from binoc_vcs.comparison import rendering
from binoc_vcs.comparison.project import Project
from binoc_vcs.config.model import Config
from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import encode, native
from binoc_vcs.sdk import Section

_BLOCK = b"<!-- binoc-vcs:begin %s%s -->\n%s<!-- binoc-vcs:end %s -->\n"
_MARKER = re.compile(
    rb"^<!-- binoc-vcs:(begin|end) (\S+)(?: incomplete (\w+))? -->[ \t]*(?:\r?\n|\Z)", re.MULTILINE
)
_RELEASE_HEADING = re.compile(rb"^## (?!\[?unreleased)", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    replaceable: bool
    """Incomplete, and just as it was written."""


@dataclass
class ChangelogFile:
    path: Path
    config: Config
    data: bytes

    @classmethod
    def of(cls, project: Project) -> ChangelogFile:
        root, name = project.repository.root, project.config.history.changelog
        path = (root / native(name)).resolve()
        if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
            raise BinocError(f"{name} leads out of the working tree. Make it a plain file.")
        data = path.read_bytes() if path.exists() else b"# Changelog\n"
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise BinocError(f"{name} is UTF-16. Save it as UTF-8.")
        return cls(path, project.config, data)

    def keeps(self, name: str) -> bool:
        """Whether the file has a block of this name that must stay as it is."""
        span = self._spans().get(_label(name))
        return span is not None and not span.replaceable

    def text(self, section: Section, *, release: bool) -> str:
        report = rendering.report([section], self.config)
        report = replace(report, changelog=True, embedded=True, by_action=release)
        return rendering.renderer("markdown")(report)

    def write(self, blocks: Mapping[str, Section], order: Sequence[str], *, releases: bool) -> int:
        """Returns how many blocks were written. `order` is every name, newest first."""
        newline = b"\r\n" if b"\r\n" in self.data else b"\n"
        labels, written = list(map(_label, order)), 0
        for name, section in reversed(list(blocks.items())):
            label, spans = _label(name), self._spans()
            body = encode(self.text(section, release=releases))
            flag = b" incomplete " + _checksum(body) if section.notice else b""
            block = _BLOCK % (label, flag, body, label)
            if span := spans.get(label):
                start, end = span.start, span.end
            else:
                start = end = self._place(labels, labels.index(label), spans)
                above = self.data[:start].replace(b"\r\n", b"\n")
                gap = 2 - (len(above) - len(above.rstrip(b"\n"))) if above else 0
                spaced_below = self.data[start : start + 1] in b"\r\n"
                block = b"\n" * gap + block + (b"" if spaced_below else b"\n")
            block = block.replace(b"\n", newline)
            written += self.data[start:end] != block
            self.data = self.data[:start] + block + self.data[end:]
        if written:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            atomic.write(self.path, self.data)
        return written

    def _place(self, labels: list[bytes], rank: int, spans: Mapping[bytes, Span]) -> int:
        """Above the next older block, or below the next newer one, or above the first release."""
        if older := [spans[label] for label in labels[rank:] if label in spans]:
            return older[0].start
        if newer := [spans[label] for label in labels[:rank] if label in spans]:
            return newer[-1].end
        heading = _RELEASE_HEADING.search(self.data)
        starts = [span.start for span in spans.values()]
        return min([heading.start() if heading else len(self.data), *starts])

    def _spans(self) -> dict[bytes, Span]:
        spans: dict[bytes, Span] = {}
        markers = iter(_MARKER.finditer(self.data))
        for begin in markers:
            end = next(markers, None)
            opens = begin[1] == b"begin" and begin[2] not in spans
            if not (opens and end and end.group(1, 2) == (b"end", begin[2])):
                line = self.data.count(b"\n", 0, begin.start()) + 1
                raise BinocError(
                    f"{self.path.name}, line {line}: this binoc-vcs marker lacks its partner or is "
                    "repeated. Give each block one begin and one end marker."
                )
            untouched = begin[3] == _checksum(self.data[begin.end() : end.start()])
            spans[begin[2]] = Span(begin.start(), end.end(), untouched)
        return spans


def _checksum(body: bytes) -> bytes:
    return b"%08x" % crc32(body.replace(b"\r\n", b"\n"))


def _label(name: str) -> bytes:
    return quote(encode(name), safe="/+@").encode()
