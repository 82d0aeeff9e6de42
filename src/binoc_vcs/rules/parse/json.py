"""JSON documents and JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from binoc_vcs.rules import decoding
from binoc_vcs.rules.parse import records, typed
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Node,
    TooLargeError,
)
from binoc_vcs.sdk.data import DOCUMENT, TABLE, documents
from binoc_vcs.sdk.items import IN_MEMORY

LINE_SUFFIXES = (".jsonl", ".ndjson")
# Half a surrogate pair is no character. It is kept as the six characters that spell it.
_SURROGATES = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


class Json:
    descriptor = Descriptor(
        name="binoc.parse.json", suffixes=records.JSON_SUFFIXES, formats=(DOCUMENT,)
    )

    def parse(self, node: Node, context: Context) -> Artifact | None:
        text, _ = decoding.read_text(node.item)
        if not text.strip():
            return None
        return Artifact(
            DOCUMENT, self.descriptor.name, documents.check_depth(_loads(text)), data=False
        )


class JsonLines:
    descriptor = Descriptor(
        name="binoc.parse.jsonl", suffixes=LINE_SUFFIXES, formats=(TABLE,), data=True
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        item = node.item
        encoding = decoding.require(item)

        def each() -> Iterator[dict[str, Any]]:
            with encoding.open(item) as stream:
                for number, line in enumerate(stream, 1):
                    if line.strip():
                        value = _loads(line, number)
                        yield value if isinstance(value, dict) else {"value": value}

        size = item.size()
        table = records.table(each, "JSON", encoding, large=size is None or size > IN_MEMORY)
        table = replace(table, type_digest=lambda: typed.digest(map(documents.canonical, each())))
        return Artifact(TABLE, self.descriptor.name, table)


def _loads(text: str, line: int | None = None) -> Any:
    """Parse a document, or the record of JSON Lines that stands on a `line`."""
    if "\\ud" in text or "\\uD" in text:
        text = _SURROGATES.sub(lambda found: "\\" + found[0] if found[1] else found[0], text)
    try:
        return documents.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        format = "JSON Lines" if line else "JSON"
        where = f"{cause}, line {line or error.lineno}"
        raise DamagedError(f"it is not valid {format} ({where})") from error
    except RecursionError as error:
        raise TooLargeError(documents.TOO_DEEP) from error
