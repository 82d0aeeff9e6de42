"""The names by which a user accepts a fault, in `--accept` and in commit messages."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable

from binoc_vcs.changeset import tags
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk.data.limits import LIMIT_NAMES
from binoc_vcs.sdk.words import did_you_mean

TRAILER = "Binoc-Accept"
# Any line counts, and not only git's last paragraph, since a squash joins several messages.
_TRAILER_LINE = re.compile(rf"^{TRAILER}[ \t]*:([^(#\r\n]*)", re.IGNORECASE | re.MULTILINE)
_log = logging.getLogger(__name__)


def given(options: Iterable[str]) -> frozenset[str]:
    """The names in some `--accept` options."""
    names = frozenset(_names(options))
    for name in sorted(filter(_is_unknown, names)):
        raise BinocError(f"--accept {_complaint(name)}")
    return names


def in_message(message: str, where: str) -> frozenset[str]:
    """The names in a commit message's trailers. A reason may follow them in brackets."""
    names = frozenset(_names(_TRAILER_LINE.findall(message)))
    for name in sorted(filter(_is_unknown, names)):
        _log.warning("In %s, %s: %s", where, TRAILER, _complaint(name))
    return names


def short(name: str) -> str:
    return name.removeprefix("binoc.")


def _names(lists: Iterable[str]) -> Iterable[str]:
    for word in (word for text in lists for word in text.replace(",", " ").split()):
        limit = word.replace("-", "_")
        yield limit if limit in LIMIT_NAMES else tags.qualified(word)


def _is_unknown(name: str) -> bool:
    return name.startswith("binoc.") and name not in tags.STANDARD


def _complaint(name: str) -> str:
    hint = did_you_mean(short(name), [*LIMIT_NAMES, *sorted(map(short, tags.STANDARD))])
    return f"'{short(name)}' is neither a tag nor a limit.{hint}"
