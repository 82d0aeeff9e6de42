"""The sections that maintainers wrote in their changelog, and which release each is about."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate

from binoc_vcs.frozen import frozen
from binoc_vcs.git.repository import decode
from binoc_vcs.history.versions import bare_version

_LINK_TARGET = re.compile(r"(?<=\])(\([^)]*\)|\[[^\]]*\])|<[^>]*>")
_WORD = re.compile(r"[^\s\[\](),:*`]+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DOTTED = re.compile(r"\d+(\.\d+)+([-+.]?[a-z][\w.]*)?|\d{8}")
_ANCHOR = re.compile(rb"<a\s[^>]*>\s*(</a>)?")
_VERSION_WORDS = ("version", "release", "v")


@frozen
class Heading:
    """A heading, and what stands between it and the next one. Places are offsets in bytes."""

    text: str
    level: int
    start: int
    end: int
    """Where its text ends. Rules, anchors and link definitions after that belong to no section."""

    @property
    def words(self) -> list[str]:
        found = (word.rstrip(".") for word in _WORD.findall(_LINK_TARGET.sub(" ", self.text)))
        return [word for word in found if any(map(str.isalnum, word))]

    @property
    def is_unreleased(self) -> bool:
        return "unreleased" in map(str.lower, self.words[:1])

    def release(self, known: Collection[str], *, nested: bool) -> str | None:
        """The bare version that it names: one of those `known`, or else any dotted number.

        Within another release, a heading such as "Migrating from 1.2" names none.
        """
        words = [word for word in self.words if word.lower() not in _VERSION_WORDS]
        undated = [word for word in words if not _DATE.fullmatch(word)]
        for some in (undated, words):
            for place, version in enumerate(map(bare_version, some[:1] if nested else some)):
                named = place == 0 or any(map(str.isdigit, version))
                if (named and version in known) or _DOTTED.fullmatch(version):
                    return version
        return None


def headings(data: bytes) -> list[Heading]:
    """Those of a Markdown document, without what only looks like one in a list or in code."""
    from markdown_it import MarkdownIt

    body = data.removeprefix(BOM_UTF8)
    offsets = list(accumulate(map(len, body.splitlines(True)), initial=len(data) - len(body)))
    tokens = MarkdownIt().disable("inline").parse(decode(body))
    found: list[Heading] = []
    for number, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr":
            continue
        start, end = (offsets[line] for line in token.map)
        text = data[start:end].rstrip()
        end = data.find(b"\n", start + len(text), end) + 1 or end  # a list takes in blank lines
        if token.type == "heading_open":
            found.append(Heading(tokens[number + 1].content, int(token.tag[1]), start, end))
        elif found and not _ANCHOR.fullmatch(text):
            found[-1] = replace(found[-1], end=end)
    return found
