"""Where in the changelog file the block of a release or a commit belongs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from binoc_vcs.frozen import frozen
from binoc_vcs.history.headings import Heading, headings
from binoc_vcs.history.versions import bare_version, is_later

OWN_LEVEL = 2
"""The level of a release's heading, unless the file's releases have another."""


@frozen
class Chapter:
    """The part of the file that is about one release or commit, whoever wrote it."""

    heading: Heading
    """Its `start` and `end` are those of the whole chapter."""
    name: str | None
    """The tag or the commit, or None if the history does not have it."""
    version: str = ""
    ours: bool = False


@frozen
class ChangelogLayout:
    data: bytes
    blocks: Mapping[str, tuple[int, int, int]]
    """By name, the start and end of each of our blocks, and the level of its own heading or 0."""
    order: Sequence[str]
    """Every name that may have a block, newest first."""

    def theirs(self, name: str) -> Heading | None:
        """The section that the maintainers wrote for a release."""
        return self._theirs.get(name)

    @cached_property
    def level(self) -> int:
        """That of the heading of the maintainers' newest release, which new headings take."""
        return next((c.heading.level for c in self._newest_first if not c.ours), OWN_LEVEL)

    def places(self, names: Sequence[str]) -> list[tuple[int, str]]:
        """The offset of a new chapter for each name, in the order in which they are to stand.

        It goes next to the nearest older release that the file has. Chapters of releases that
        were never tagged are passed by their version numbers.
        """
        chapters, wanted = self._newest_first, set(names)
        first = {c.name: n for n, c in reversed(list(enumerate(chapters)))}
        places, older = [], len(chapters)
        for name in reversed(self.order):
            if name in wanted:
                while older and _may_be_older(chapters[older - 1], name):
                    older -= 1
                places.append((self._offset(older), name))
            else:
                older = first.get(name, older)
        return places if self._oldest_first else places[::-1]

    def _offset(self, older: int) -> int:
        """The place between the chapter of this number and the newer one before it."""
        chapters = [
            chapter.heading for chapter in self._newest_first[max(0, older - 1) : older + 1]
        ]
        if not chapters:
            return self._first_place()
        if self._oldest_first:
            return chapters[-1].end if older < len(self._chapters) else chapters[0].start
        return chapters[-1].start if older < len(self._chapters) else chapters[0].end

    def _first_place(self) -> int:
        """In a file without releases: after its title and what is unreleased."""
        every = self._headings
        others = (h.start for h in every if h.level == OWN_LEVEL and not h.is_unreleased)
        return next(others, every[-1].end if every else len(self.data))

    @cached_property
    def _theirs(self) -> dict[str, Heading]:
        """Of several headings that name one release, the first of the highest rank."""
        chapters = sorted(self._chapters, key=lambda chapter: chapter.heading.level)
        return {c.name: c.heading for c in reversed(chapters) if c.name and not c.ours}

    @cached_property
    def _newest_first(self) -> list[Chapter]:
        return self._chapters[::-1] if self._oldest_first else self._chapters

    @cached_property
    def _oldest_first(self) -> bool:
        age = {name: n for n, name in enumerate(self.order)}
        rising = 0
        for above, below in pairwise(self._chapters):
            if above.name and below.name:
                rising += 1 if age[above.name] > age[below.name] else -1
            else:
                rising += is_later(below.version, above.version)
                rising -= is_later(above.version, below.version)
        return rising > 0

    @cached_property
    def _headings(self) -> list[Heading]:
        """Of a block of ours only its own heading counts, and that starts at its marker."""
        data = bytearray(self.data)
        for start, end, level in self.blocks.values():
            opening = b"#" * level + b"\n<!--"
            data[start:end] = opening + b"-->\n".rjust(end - start - len(opening))
        return headings(bytes(data))

    @cached_property
    def _chapters(self) -> list[Chapter]:
        """In the order of the file. Each runs to the next, or to a heading of its own rank."""
        chapters: list[Chapter] = []
        ours = {start: name for name, (start, _, _) in self.blocks.items()}
        inside = False
        for heading in self._headings:
            within = inside and heading.level > chapters[-1].heading.level
            version = heading.release(self._names, nested=within)
            if name := ours.get(heading.start):
                known = name if name in self._known else None
                chapters.append(Chapter(heading, known, bare_version(name), ours=True))
            elif version and not heading.is_unreleased:
                chapters.append(Chapter(heading, self._names.get(version), version))
            elif within:
                longer = replace(chapters[-1].heading, end=heading.end)
                chapters[-1] = replace(chapters[-1], heading=longer)
                continue
            inside = bool(chapters) and chapters[-1].heading is heading
        return chapters

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.order)

    @cached_property
    def _names(self) -> dict[str, str]:
        """By bare version. Of the tags `v1.2` and `1.2`, the older counts, as it has the change."""
        return {bare_version(name): name for name in self.order}


def _may_be_older(chapter: Chapter, name: str) -> bool:
    return chapter.name is None and not is_later(chapter.version, bare_version(name))
