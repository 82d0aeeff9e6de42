"""The delimiter and encoding in a data package. Many are stale, so the file may overrule."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from itertools import islice

from binoc_vcs.rules import decoding
from binoc_vcs.rules.parse import dialect
from binoc_vcs.sdk import Item, UnreadableError
from binoc_vcs.sdk.data.resources import Resource
from binoc_vcs.sdk.data.semantics import Parse

_HEAD = 1 << 16
"""So many characters hold the first rows."""
_ROWS = 3


def beneath(parse: Parse, resource: Resource, item: Item) -> Parse:
    """Fill in what the config leaves open."""
    if parse.encoding is None and resource.encoding and _fits(item, resource.encoding):
        parse = replace(parse, encoding=resource.encoding)
    if parse.delimiter is None and resource.delimiter:
        with decoding.require(item, parse.encoding).open(item) as stream:
            rows = filter(None, dialect.split(stream.read(_HEAD), resource.delimiter))
        skip = parse.skip_rows or 0
        if len(resource.fields) == 1 or all(
            len(row) > 1 for row in islice(rows, skip, skip + _ROWS)
        ):
            parse = replace(parse, delimiter=resource.delimiter)
    return parse


def _fits(item: Item, encoding: str) -> bool:
    """Valid UTF-8 is hardly ever meant as anything else."""
    detected = decoding.detect(item)
    if detected and not detected.assumed:
        return False
    with contextlib.suppress(UnreadableError):
        return bool(decoding.require(item, encoding))
    return False
