"""All that the templates draw: the overview, and each section with its cards."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from binoc_vcs.frozen import frozen
from binoc_vcs.renderers import outline
from binoc_vcs.renderers.html import cards, contents, counts, timeline, tree
from binoc_vcs.renderers.html.anchors import Anchors, commit_of
from binoc_vcs.renderers.html.cards import Card
from binoc_vcs.sdk import Diagnostic, Report, Section
from binoc_vcs.sdk.previews import Revision

_OPEN_CARDS = 50
"""Later cards start closed, which keeps a long page quick. An alarm is always open."""


@frozen
class PageSection:
    section: Section
    anchor: str
    groups: Mapping[str, Sequence[Card]]
    remarks: Sequence[Diagnostic]

    @property
    def title(self) -> str:
        return outline.title(self.section)

    @property
    def commit(self) -> str:
        return commit_of(self.section, "to")

    @property
    def cards(self) -> list[Card]:
        return [card for group in self.groups.values() for card in group]

    @property
    def totals(self) -> list[counts.Total]:
        return counts.totals([self.section.changeset])


@frozen
class Page:
    report: Report
    parts: Sequence[PageSection]

    @property
    def single(self) -> bool:
        return _is_single(self.report)

    @property
    def title(self) -> str:
        return self.parts[0].title if self.single else "Changelog"

    @cached_property
    def repository(self) -> str:
        """Its name, if the changesets are of git revisions."""
        in_git = any(commit_of(part.section, s) for part in self.parts for s in ("from", "to"))
        return self.report.origin.repository if self.report.origin and in_git else ""

    @property
    def revisions(self) -> Iterator[tuple[str, str, str, Revision | None]]:
        """For a single comparison, each side's role, name and commit."""
        section, origin = self.parts[0].section, self.report.origin
        names = section.changeset.from_snapshot, section.changeset.to_snapshot
        for side, name in zip(("from", "to"), names, strict=True):
            commit = commit_of(section, side)
            yield side, name, commit, origin.revision(commit) if origin and commit else None

    @property
    def dates(self) -> list[str]:
        return sorted(part.section.date for part in self.parts if part.section.date)

    @property
    def totals(self) -> list[counts.Total]:
        return counts.totals(part.section.changeset for part in self.parts)

    @cached_property
    def alarms(self) -> list[tuple[PageSection, Card]]:
        """The gravest first."""
        found = [(part, card) for part in self.parts for card in part.cards if card.entry.alarming]
        return sorted(found, key=lambda alarm: alarm[1].rank[0])

    @property
    def tags(self) -> list[str]:
        return sorted({tag for part in self.parts for c in part.cards for tag in c.entry.tags})

    @cached_property
    def files(self) -> tree.FolderView:
        return tree.of(self.parts[0].cards)

    @cached_property
    def timelines(self) -> list[timeline.Timeline]:
        wanted = self.report.changelog and len(self.parts) > 1
        return timeline.of(self.report.sections) if wanted else []


def of(report: Report) -> Page:
    anchors, parts = Anchors(), []
    for section in report.sections:
        found = outline.outline(section.changeset, report)
        anchor = "" if _is_single(report) else anchors.section(section)
        groups = cards.of_outline(found, section.changeset, report, anchors, anchor)
        parts.append(PageSection(section, anchor, groups, found.remarks))
    contents.fill([(part.section.changeset, part.cards) for part in parts], report)
    for number, card in enumerate(card for part in parts for card in part.cards):
        card.open = number < _OPEN_CARDS or card.entry.alarming
        # A claim's first file is its example.
        if card.open and not card.entry.path and card.members:
            card.members[0].open = bool(card.members[0].grids)
    return Page(report, parts)


def _is_single(report: Report) -> bool:
    return len(report.sections) == 1 and not report.changelog
