"""Match paths against globs and regular expressions, none of which may run for long."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from binoc_vcs.errors import BinocError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec, RegexPattern

_MAX_SECONDS = 1.0
"""The time that one pattern may take on one path."""
_HARMLESS_WILDCARDS = 3
"""Matching takes at worst the name's length to the power of the number of wildcards."""


def matches_any(patterns: tuple[str, ...], path: str) -> bool:
    """Whether gitignore patterns select a path."""
    return bool(patterns) and bool(_spec(patterns).match_file(path))


def groups(path_regex: str, path: str) -> dict[str, str | None] | None:
    """The named groups of a regular expression, if it is found in a path."""
    found = _TimedRegex(path_regex, f"path_regex '{path_regex}'").search(path)
    return dict(found.groupdict()) if found else None


@cache
def glob(text: str) -> RegexPattern:
    """One gitignore pattern.

    One with many wildcards goes to the `regex` module, which backtracks far less than `re` does,
    and can be stopped.
    """
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    pattern = GitIgnoreSpecPattern(text)
    if pattern.regex and len(re.findall(r"\*+", text)) > _HARMLESS_WILDCARDS:
        timed: Any = _TimedRegex(pattern.regex.pattern, f"pattern '{text}'")
        pattern.regex = timed
    return pattern


@cache
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec([glob(text) for text in patterns if text], backend="simple")  # type: ignore[misc]


class _TimedRegex:
    def __init__(self, pattern: str, label: str) -> None:
        self.pattern = pattern
        self.label = label

    def search(self, path: str) -> Any:
        import regex

        try:
            return regex.search(self.pattern, path, timeout=_MAX_SECONDS)
        except TimeoutError as error:
            raise BinocError(
                f"The {self.label} took over {_MAX_SECONDS:g} s on {path}. Simplify it."
            ) from error
