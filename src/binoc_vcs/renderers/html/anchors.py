"""Ids that come from what an element is and not from where it stands, so that links last."""

from __future__ import annotations

import hashlib
from collections import Counter
from urllib.parse import quote

from binoc_vcs.sdk import Section

_COMMIT_DIGITS = 12
_DIGEST_DIGITS = 8


class Anchors:
    """The ids of one page. Each starts with a kind and a colon, which no fixed id has."""

    def __init__(self) -> None:
        self._given: Counter[str] = Counter()

    def section(self, section: Section) -> str:
        """A commit goes by its id, and a release by its name."""
        changeset, commit = section.changeset, commit_of(section, "to")
        if commit and (commit[:7] in section.title or not section.title):
            return self._unique(f"commit:{_safe(commit[:_COMMIT_DIGITS])}")
        if section.title:
            return self._unique(f"release:{_safe(section.title)}")
        return self._unique(f"to:{_safe(changeset.to_snapshot)}")

    def file(self, section: str, path: str) -> str:
        """`section` is the id of the section, or empty if the page has only that one."""
        return self._unique(f"{section}{':' * bool(section)}file:{_safe(path)}")

    def group(self, section: str, *identity: str) -> str:
        """For a statement about several files, which has no path of its own."""
        digest = hashlib.sha256(ascii(identity).encode()).hexdigest()[:_DIGEST_DIGITS]
        return self._unique(f"{section}{':' * bool(section)}files:{digest}")

    def _unique(self, anchor: str) -> str:
        self._given[anchor] += 1
        return anchor if self._given[anchor] == 1 else f"{anchor}:{self._given[anchor]}"


def commit_of(section: Section, side: str) -> str:
    return section.changeset.metadata.get(f"binoc-vcs.{side}-commit", "")


def _safe(name: str) -> str:
    """Without `%`, which programs that pass a link on would decode or encode again."""
    return quote(name, errors="backslashreplace").replace("~", "%7E").replace("%", "~")
