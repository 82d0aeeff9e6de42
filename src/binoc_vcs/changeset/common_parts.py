"""Write once what many nodes of a changeset's JSON have in common, and put it back when reading.

The root lists each such part in `details.common_parts`, and a node has the numbers of its own in
`details.common`. The JSON stays a valid changeset, in which every node still has its path, summary,
tags, counts, warnings and errors.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]
_PARTS, _NUMBERS, _GUESSES_ON_NODES = "common_parts", "common", "guesses_on_nodes"
_OF_NODE = ("sources", "detail_blocks", "diagnostics", "comparator", "transformed_by")
_OF_DETAILS = ("edits", "sentences", "unclaimed", "cells_cleared", "columns_before")
_OWN_PATH = {"sources": "path", "diagnostics": "location"}
"""Where these lists name the path of their own node, a part has null, so that it fits others."""


def factor(data: Json) -> None:
    """Move the parts that several nodes have to the root, in place."""
    nodes = list(_walk(data["root"]))
    _drop_repeated_guesses(data, nodes)
    parts = [dict(_parts(node)) for node in nodes]
    counts = Counter(part for own in parts for part in own.values())
    numbers = {part: n for n, (part, count) in enumerate(counts.most_common()) if count > 1}
    for node, own in zip(nodes, parts, strict=True):
        for name, part in own.items():
            if part in numbers:
                del _holder(node, name)[name]
                node.setdefault("details", {}).setdefault(_NUMBERS, []).append(numbers[part])
    data["root"].setdefault("details", {})[_PARTS] = list(map(json.loads, numbers))


def restore(data: Json) -> None:
    """Undo `factor`, in place. JSON that was not factored stays as it is."""
    root = data.get("root")
    details = root.get("details") if isinstance(root, dict) else None
    if not (root and isinstance(details, dict) and _PARTS in details):
        return
    try:
        parts, nodes = details.pop(_PARTS), list(_walk(root))
        for node in nodes:
            for number in node.get("details", {}).pop(_NUMBERS, ()):
                [(name, value)] = parts[number].items()
                _holder(node, name)[name] = _with_path(name, value, None, node["path"])
        if details.pop(_GUESSES_ON_NODES, False):
            data["diagnostics"] = _distinct([*_remarks(nodes), *data.get("diagnostics", ())])
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"its {_PARTS} do not fit its nodes") from error


def _drop_repeated_guesses(data: Json, nodes: list[Json]) -> None:
    """A changeset lists the diagnostics of its nodes again, before those of its own."""
    listed, on_nodes = data.get("diagnostics", []), _distinct(_remarks(nodes))
    if on_nodes and listed[: len(on_nodes)] == on_nodes:
        faults = (remark for remark in on_nodes if not _is_guess(remark))
        data["diagnostics"] = [*faults, *listed[len(on_nodes) :]]
        data["root"].setdefault("details", {})[_GUESSES_ON_NODES] = True


def _parts(node: Json) -> Iterator[tuple[str, str]]:
    """The name and the JSON text of each part that a node could share."""
    for name in (*_OF_NODE, *_OF_DETAILS):
        holder = node if name in _OF_NODE else node.get("details", {})
        if name in holder and (name != "diagnostics" or all(map(_is_guess, holder[name]))):
            yield name, json.dumps({name: _with_path(name, holder[name], node["path"], None)})


def _holder(node: Json, name: str) -> Json:
    return node if name in _OF_NODE else node["details"]


def _with_path(name: str, value: Any, old: str | None, new: str | None) -> Any:
    if not (key := _OWN_PATH.get(name)):
        return value
    return [item | {key: new} if key in item and item[key] == old else item for item in value]


def _is_guess(remark: Json) -> bool:
    return bool(remark["severity"] == "suggestion")


def _remarks(nodes: Iterable[Json]) -> Iterator[Json]:
    return (remark for node in nodes for remark in node.get("diagnostics", ()))


def _distinct(remarks: Iterable[Json]) -> list[Json]:
    return list({json.dumps(remark, sort_keys=True): remark for remark in remarks}.values())


def _walk(node: Json) -> Iterator[Json]:
    yield node
    for child in node.get("children", ()):
        yield from _walk(child)
