"""Read YAML and TOML into plain data, and find the line of a key."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from binoc_vcs.config.typed import MistakeError, Place, Scalar
from binoc_vcs.errors import BinocError

LineFinder = Callable[[Place], int]
_MAX_VALUES = 100_000
"""After aliases are expanded."""


def read_yaml(text: str, origin: str) -> tuple[Any, LineFinder]:
    import yaml

    lines: dict[Place, int] = {}

    def convert(node: yaml.Node, place: Place) -> Any:
        if len(lines) > _MAX_VALUES:
            raise MistakeError(place, f"it has over {_MAX_VALUES:,} values. Use fewer aliases.")
        lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, (*place, n)) for n, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            scalar = Scalar(node.value)
            scalar.typed = loader.construct_object(node)
            return None if scalar.typed is None else scalar
        merges = any(key.value == "<<" for key, _ in node.value)
        loader.flatten_mapping(node)  # type: ignore[arg-type]
        mapping = {}
        for key, value in node.value:
            name = str(key.value)
            lines[*place, name] = key.start_mark.line + 1
            if name in mapping and not merges:
                raise MistakeError((*place, name), f"the key '{name}' is given twice. Keep one.")
            mapping[name] = convert(value, (*place, name))
        return mapping

    def line(place: Place) -> int:
        return lines.get(place) or (line(place[:-1]) if place else 1)

    try:
        loader = yaml.SafeLoader(text)
        root = loader.get_single_node()
        return root and convert(root, ()), line
    except MistakeError as mistake:
        raise BinocError(f"{origin}, line {line(mistake.place)}: {mistake}") from mistake
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        where = f"{origin}, line {mark.line + 1}" if mark else origin
        raise BinocError(f"{where}: not valid YAML ({problem}). Correct it.") from error


def read_toml(text: str, origin: str) -> tuple[Any, LineFinder]:
    """The `[tool.binoc]` table, or the whole file if it has no `tool` table."""
    import tomli

    def line(place: Place) -> int:
        at = max(text.find("tool.binoc"), 0)
        for key in place:
            if found := re.compile(rf"\b{re.escape(str(key))}\b").search(text, at):
                at = found.start() if isinstance(key, str) else at
        return text.count("\n", 0, at) + 1

    try:
        data = tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise BinocError(f"{origin}: not valid TOML: {error}. Correct it.") from error
    return data["tool"].get("binoc") if isinstance(data.get("tool"), dict) else data, line
