"""What passes between the merge driver, which knows git, and the merge of a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.semantics import Dataset

VERSIONS = ("base", "ours", "theirs")
"""The three versions of a file, in the order that every sequence of them has."""
MARKER_SIZE = 7
"""The length of git's conflict markers, unless an attribute sets another."""


class Doubt(Exception):
    """The file cannot safely be merged by rows. The message says why, as a clause."""


@frozen
class Markers:
    """How conflicts are marked."""

    size: int = MARKER_SIZE
    labels: Sequence[str] = VERSIONS
    style: str = "merge"
    """git's `merge.conflictStyle`. Any other style also shows the base."""


@frozen
class Merged:
    data: bytes
    clean: bool
    messages: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class MergeRequest:
    path: str
    """Where the file lies in the repository, which decides its format and settings."""
    versions: Sequence[bytes]
    files: Sequence[Path | None] = (None, None, None)
    """Where each version can be read again, which spares copying a large one."""
    dataset: Dataset
    markers: Markers
    shows_values: bool
    merge_lines: Callable[[Sequence[bytes]], Merged]
    """git's own merge of three texts."""
