"""What a renderer is given."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from binoc_vcs.changeset.model import Changeset

if TYPE_CHECKING:
    from binoc_vcs.sdk.previews import Origin

Verbosity = Literal["summary", "examples", "full"]
_LABELS = ("binoc-vcs.title", "binoc-vcs.date", "binoc-vcs.notice", "binoc-vcs.author")


@dataclass(frozen=True)
class Group:
    """A heading for the changes that carry any of these tags."""

    heading: str
    tags: tuple[str, ...]


@dataclass(frozen=True)
class Section:
    """One changeset of a report. `title` is empty for a plain comparison."""

    changeset: Changeset
    title: str = ""
    date: str = ""
    notice: str = ""
    """Why the changeset is missing or may be out of date."""
    author: str = ""
    """Who wrote the commit, or tagged the release."""

    @classmethod
    def of(cls, changeset: Changeset) -> Section:
        return cls(changeset, *(changeset.metadata.get(key, "") for key in _LABELS))

    def labelled(self) -> Changeset:
        """The changeset with this section's labels in its metadata, where `of` finds them."""
        labels = zip(_LABELS, (self.title, self.date, self.notice, self.author), strict=True)
        metadata = {**self.changeset.metadata, **{key: text for key, text in labels if text}}
        return replace(self.changeset, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Report:
    sections: tuple[Section, ...]
    changelog: bool = False
    """A history, newest first, and not the answer to one comparison."""
    embedded: bool = False
    """Part of another document, so without a title of its own."""
    by_action: bool = False
    """Without `groups`, use the headings of Keep a Changelog: Added, Changed, Removed."""
    verbosity: Verbosity = "examples"
    groups: tuple[Group, ...] = ()
    max_examples: int = 5
    max_value_chars: int = 80
    max_chars: int | None = None
    stat: bool = False
    color: bool = False
    width: int = 80
    max_rows: int | None = None
    """How many changed rows of each table to show, in a view that has room for them."""
    origin: Origin | None = None
    """Where such a view finds the data behind the changesets."""


Renderer = Callable[[Report], str]
