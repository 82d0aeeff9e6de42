"""The text that is kept of a section: its entry in the changelog file, and a tag's message."""

from collections.abc import Iterable
from dataclasses import replace

from binoc_vcs.comparison import rendering
from binoc_vcs.config.model import Config
from binoc_vcs.history.changelog_file import ChangelogEntry
from binoc_vcs.sdk import Section, forges


def of_sections(
    sections: Iterable[Section], config: Config, *, releases: bool
) -> list[ChangelogEntry]:
    markdown = rendering.renderer("markdown")
    style = replace(rendering.report((), config), changelog=True, embedded=True, by_action=releases)
    return [
        ChangelogEntry(
            markdown(replace(style, sections=(section,))), incomplete=bool(section.notice)
        )
        for section in sections
    ]


def summary(section: Section) -> str:
    """A sentence for each file, for the message of a commit."""
    report = replace(
        rendering.report([section]), changelog=True, embedded=True, verbosity="summary"
    )
    return forges.inert(rendering.renderer("markdown")(report))


def opening(section: Section) -> str:
    """The sentence or two that open a release, for the message of its tag."""
    return forges.inert(rendering.renderer("text")(rendering.report([section])))
