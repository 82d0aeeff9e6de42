"""YAML documents. Tags are never constructed, and aliases expand within a limit."""

from __future__ import annotations

import re
from typing import Any

from binoc_vcs.rules import decoding
from binoc_vcs.rules.parse import records
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Node,
    TooLargeError,
    UnsupportedError,
)
from binoc_vcs.sdk.data import DOCUMENT, documents
from binoc_vcs.sdk.data.capacity import Footprint
from binoc_vcs.sdk.data.records import are_plenty_in
from binoc_vcs.sdk.data.semantics import capacity_in

_MAX_EXTRA_VALUES = 1_000_000
"""Values that aliases may add beyond one for each character of the file."""
_TEMPLATE = re.compile(r"^\s*\{[{%].*[%}]\}|[:-] \{\{.*\}\}", re.MULTILINE)
"""A line of Jinja or Helm, or a value that starts with such an expression."""
_FOOTPRINT = Footprint(3, 1000, (b"\n", b",", b"[", b"{"))
_CORE = "tag:yaml.org,2002:"


class Yaml:
    descriptor = Descriptor(
        name="binoc.parse.yaml", suffixes=records.YAML_SUFFIXES, formats=(DOCUMENT,)
    )

    def parse(self, node: Node, context: Context) -> Artifact | None:
        import yaml

        capacity_in(context).check_whole(node.item, _FOOTPRINT)
        text, _ = decoding.read_text(node.item)
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        try:
            depth = 0
            for event in yaml.parse(text, loader):  # libyaml composes by unbounded recursion
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                if depth > documents.MAX_DEPTH:
                    raise TooLargeError(documents.TOO_DEEP)
            builder = _Builder(len(text) + _MAX_EXTRA_VALUES)
            values = [builder.value(root, 0) for root in yaml.compose_all(text, loader)]
        except yaml.YAMLError as error:
            if _TEMPLATE.search(text):
                raise UnsupportedError("it is a template for YAML") from error
            mark = getattr(error, "problem_mark", None)
            problem = getattr(error, "problem", "a bad character")
            line = f", line {mark.line + 1}" if mark else ""
            raise DamagedError(f"it is not valid YAML ({problem}{line})") from error
        if not values:
            return None
        value = values if len(values) > 1 else values[0]
        return Artifact(DOCUMENT, self.descriptor.name, value, data=are_plenty_in(value))


class _Builder:
    def __init__(self, allowance: int) -> None:
        self.allowance = allowance

    def value(self, node: Any, depth: int) -> Any:
        self.allowance -= 1
        if self.allowance < 0:
            raise TooLargeError(f"its aliases expand to over {_MAX_EXTRA_VALUES:,} values")
        if depth > documents.MAX_DEPTH:
            raise TooLargeError(documents.TOO_DEEP)
        plain = self._untagged(node, depth + 1)
        return plain if node.tag.startswith(_CORE) else {node.tag: plain}

    def _untagged(self, node: Any, depth: int) -> Any:
        if node.id == "scalar":
            return _scalar(node.tag.removeprefix(_CORE), node.value)
        if node.id == "sequence":
            return [self.value(item, depth) for item in node.value]
        merged: dict[str, Any] = {}
        pairs = []
        for key, inner in node.value:
            value = self.value(inner, depth)
            sources = value if isinstance(value, list) else [value]
            if key.tag == _CORE + "merge" and all(isinstance(source, dict) for source in sources):
                for source in reversed(sources):
                    merged |= source
            else:
                name = (
                    key.value if key.id == "scalar" else documents.canonical(self.value(key, depth))
                )
                pairs.append((name, value))
        return merged | documents.mapping(pairs)


def _scalar(tag: str, text: str) -> Any:
    """As in YAML 1.2, `no` and `12:30` are text; so is a code such as 007."""
    if tag == "null":
        return None
    if tag == "bool" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    code = ":" in text or (text.isdigit() and len(text) > 1 and text[0] == "0")
    return documents.Number(text) if tag in ("int", "float") and not code else text
