"""A sentence or two of plain text, for a tag's message or an archive's version notes."""

from binoc_vcs.renderers import outline
from binoc_vcs.renderers.changelog import opening, stories
from binoc_vcs.renderers.published import published
from binoc_vcs.sdk import Report, Section, words


def render(report: Report) -> str:
    """Each of several sections stands under its title."""
    if len(report.sections) == 1:
        return _summary(report.sections[0], report) + "\n"
    titled = (f"{_title(section)}\n{_summary(section, report)}" for section in report.sections)
    return ("\n\n".join(titled) or opening.NO_CHANGE) + "\n"


def _title(section: Section) -> str:
    return words.visible(outline.title(section) + (f" ({section.date})" if section.date else ""))


def _summary(section: Section, report: Report) -> str:
    told = stories.of(published(section.changeset), report).told
    said = opening.of(told) if told or not section.notice else ""
    return words.visible(f"{said} {section.notice}".strip())
