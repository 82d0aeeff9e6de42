"""Parse JSON exactly, and say where it is broken."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from binoc_vcs.sdk import DamagedError, TooLargeError, UnsupportedError
from binoc_vcs.sdk.data import documents

# Half a surrogate pair is no character. It is kept as the six characters that spell it.
_SURROGATES = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


def loads(text: str, line: int | None = None, *, lines_before: int = 0) -> Any:
    """Parse a document, or the record of JSON Lines that stands on a `line`.

    If the text leaves out some lines of its file, `lines_before` corrects the place of an error.
    """
    if "\\ud" in text or "\\uD" in text:
        text = _SURROGATES.sub(lambda found: "\\" + found[0] if found[1] else found[0], text)
    try:
        return documents.loads(text)
    except json.JSONDecodeError as error:
        if not line and text.startswith(("//", "/*"), error.pos):
            raise UnsupportedError("it is JSON with comments") from error
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        format = "JSON Lines" if line else "JSON"
        where = f"{cause}, line {line or lines_before + error.lineno}"
        raise DamagedError(f"it is not valid {format} ({where})") from error
    except RecursionError as error:
        raise TooLargeError(documents.TOO_DEEP) from error


def records_on(lines: Iterable[str], first: int = 1) -> Iterator[dict[str, Any]]:
    """The records on some lines of JSON Lines, the first of which has the number `first`."""
    numbered = enumerate(lines, first)
    return (as_record(loads(line, number)) for number, line in numbered if not line.isspace())


def as_record(value: Any) -> dict[str, Any]:
    """A line of JSON Lines that is no object has the one field `value`."""
    return value if isinstance(value, dict) else {"value": value}
