"""The rules of the config that types alone cannot express."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath, PureWindowsPath
from string import Template
from typing import Any, TypeVar

from binoc_vcs.changeset import tags
from binoc_vcs.config.model import Check, History
from binoc_vcs.config.syntax import MistakeError
from binoc_vcs.sdk.data.patterns import matches_any
from binoc_vcs.sdk.data.semantics import Bound, Dataset, Declaration, Parse, PathSelector
from binoc_vcs.sdk.words import did_you_mean

_Section = TypeVar("_Section")


def checked(section: _Section) -> _Section:
    """Return a section of the config, or raise a `MistakeError` that names its faulty key."""
    for key, problem in _problems(section):
        raise MistakeError((key,), f"{key} {problem}" + ("" if problem[-1] in ".?" else "."))
    return section


def _problems(part: Any) -> Iterator[tuple[str, str]]:
    """Each faulty key of a section, with what is wrong with it."""
    match part:
        case Parse():
            separator = "," if part.separator is None else part.separator
            if len(separator) != 1 or separator in '"\r\n':
                yield "delimiter", r"must be one character, such as ';' or '\t'"
            try:
                "a".encode(part.encoding or "utf-8")
            except (LookupError, ValueError):
                yield "encoding", f"'{part.encoding}' is unknown. Try utf-8, cp1252 or mac_roman"
        case Bound() if part.relative >= 1:
            yield "relative", "is a share, and must be less than 1. For 1%, write 0.01"
        case PathSelector():
            yield from _bad_patterns("path", [part.path or ""])
            try:
                _groups(part)
            except ValueError as error:
                yield "path_regex", f"is not a regular expression: {error}"
        case Dataset():
            yield from _bad_patterns("include", part.include or ())
            yield from _bad_patterns("exclude", part.exclude)
            for patterns in (part.splits or {}).values():
                yield from _bad_patterns("splits", patterns)
        case Declaration():
            known = _groups(part.left) & _groups(part.right)
            for key, names in ("key", known), ("logical_path", known | _groups(part.right)):
                used = Template(getattr(part, key) or "").get_identifiers()
                for name in sorted(set(used) - names):
                    yield key, f"uses ${{{name}}}, but path_regex has no group (?P<{name}>...)"
        case Check():
            for tag in map(tags.qualified, part.fail_on):
                if tag.startswith("binoc.") and tag not in tags.STANDARD:
                    hint = did_you_mean(tag, tags.STANDARD) or " The manual lists the tags."
                    yield "fail_on", f"has '{tag}', which no change carries.{hint}"
        case History():
            path = PurePosixPath(part.changelog.replace("\\", "/").lower())
            outside = path.is_absolute() or PureWindowsPath(path).drive or not path.parts
            if outside or {"..", ".git"} & set(path.parts):
                yield "changelog", "must be a file inside the working tree"


def _bad_patterns(key: str, patterns: Iterable[str]) -> Iterator[tuple[str, str]]:
    try:
        matches_any(tuple(filter(None, patterns)), "")
    except (ValueError, re.error) as error:
        yield key, f"is not a gitignore pattern: {error}"


def _groups(selector: PathSelector) -> set[str]:
    """The names of the groups in a selector's regular expression."""
    if selector.path_regex is None:
        return set()
    import regex

    try:
        return set(regex.compile(selector.path_regex).groupindex)
    except regex.error as error:
        raise ValueError(error) from error
