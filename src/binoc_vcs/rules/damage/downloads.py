"""Recognise what a server sends in place of the data, where the file's parser takes it for data."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from binoc_vcs.rules.damage.content import XML_SUFFIXES, FileVersion
from binoc_vcs.sdk.data import DOCUMENT, documents

_MAX_MESSAGE_BYTES = 4000
"""A longer file is no error message, though it may be a web page."""
_PROLOGUE = r"\s*(?:(?:<\?xml[^>]*>|<!--.*?-->)\s*)*"
_PAGE_OR_ERROR = re.compile(rf"{_PROLOGUE}<(!doctype html|html|error)\b[^>]*>", re.I | re.DOTALL)
_FRAGMENT = re.compile(
    rf"{_PROLOGUE}<(head|body|title|meta|script|center|div|h\d|pre|p|br)\b[^>]*>", re.I | re.DOTALL
)
_ERROR_FIELD = re.compile(
    r"(odata\.|_)?(errors?|fault|exception)([_ ]?(message|msg|code|description))?|"
    r"message|msg|detail|reason",
    re.IGNORECASE,
)


def reply(old: FileVersion | None, new: FileVersion) -> str | None:
    """The gist of the error page or message that took the data's place, if one did."""
    text = new.start_text.strip()
    if _is_page(new) and (old is None or not _is_page(old)):
        title = re.search(r"<(title|h1|message)\b[^>]*>([^<]+)", text, re.IGNORECASE)
        fits_its_name = old is None and not new.delimiter
        return None if fits_its_name else (title[2].strip() if title else text.splitlines()[0])
    if len(new.start) > _MAX_MESSAGE_BYTES or not text:
        return None
    if _is_status(text) and (not _is_status(old.start_text.strip()) if old else new.delimiter):
        return text.splitlines()[0]
    return _error_record(old, text) if old and text[0] in "[{" else None


def _is_page(version: FileVersion) -> bool:
    text = version.start_text
    if _PAGE_OR_ERROR.match(text):
        return True
    # The first cell of a table without a header may hold markup too, but more cells follow it.
    first_line = text.strip().partition("\n")[0].rstrip()
    return (
        not version.named(*XML_SUFFIXES) and bool(_FRAGMENT.match(text)) and first_line[-1] == ">"
    )


def _is_status(text: str) -> bool:
    first, _, more = text.partition("\n")
    found = _status_line().match(first.strip())
    return bool(found and (found["sure"] or not more.strip()))


@cache
def _status_line() -> re.Pattern[str]:
    """A phrase alone, such as "Conflict", could be the header of a list."""
    from http import HTTPStatus

    errors = (status.phrase for status in HTTPStatus if status >= HTTPStatus.BAD_REQUEST)
    phrase = "|".join([*errors, "Gateway Time-out", "Service Temporarily Unavailable"])
    sure = (
        rf"(HTTP\S* )?(Error:? )?[45]\d\d[: -]+({phrase})\b",
        r"(HTTP\S*|(HTTP )?error( code)?:?) [45]\d\d\b",
        r"(fatal )?error( code)?: ",
        r"(curl|wget): ",
        r"Traceback \(most recent call last\)",
        r"upstream connect error",
    )
    likely = rf"({phrase}|access denied|no healthy upstream|(API )?rate limit exceeded)($|[.:!] ?)"
    return re.compile(rf"(?P<sure>{'|'.join(sure)})|{likely}", re.IGNORECASE)


def _error_record(old: FileVersion, text: str) -> str | None:
    """A lone JSON object that tells of an error, and has none of the fields that the data had."""
    try:
        value = documents.loads(text)
    except (ValueError, RecursionError):
        return None
    record = value[0] if isinstance(value, list) and len(value) == 1 else value
    former = _fields(old)
    if not isinstance(record, dict) or not former:
        return None
    complaints = [
        v for k, v in record.items() if _ERROR_FIELD.fullmatch(k) and k not in former and v
    ]
    kept = former.intersection(_names_in(record))
    if not complaints or 2 * len(kept) >= len(former):
        return None
    gist = complaints[-1]
    return gist if isinstance(gist, str) else documents.canonical(gist, in_order=True)


def _fields(version: FileVersion) -> set[str]:
    if version.table:
        return set(version.table.columns)
    found = version.context.artifact(version.node, DOCUMENT)
    return set(found.value) if found and isinstance(found.value, dict) else set()


def _names_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _names_in(inner)
