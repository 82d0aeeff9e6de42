"""Read YAML and TOML into plain data, and find the line of a key."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from binoc_vcs.errors import BinocError

if TYPE_CHECKING:
    import yaml

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""
LineFinder = Callable[[Place], int]
_MAX_VALUES = 100_000
"""The most values that a config may hold once its aliases are expanded."""


class MistakeError(ValueError):
    """Something is wrong at one place in a config."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(message)
        self.place = place


class Scalar(str):
    """A YAML scalar as written, so that a column called `no` or `007` keeps its name."""

    typed: Any
    """The value that YAML reads it as."""


def read_yaml(text: str, origin: str) -> tuple[Any, LineFinder]:
    import yaml

    constructor = yaml.constructor.SafeConstructor()
    lines: dict[tuple[str, ...], int] = {}

    def convert(node: yaml.Node, place: tuple[str, ...]) -> Any:
        if len(lines) > _MAX_VALUES:
            raise MistakeError(place, f"it has over {_MAX_VALUES:,} values. Use fewer aliases.")
        lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, (*place, str(n))) for n, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            scalar = Scalar(node.value)
            scalar.typed = constructor.construct_object(node)
            return None if scalar.typed is None else scalar
        merges = any(key.value == "<<" for key, _ in node.value)
        constructor.flatten_mapping(node)  # type: ignore[arg-type]
        mapping = {}
        for key, value in node.value:
            name = str(key.value)
            lines[*place, name] = key.start_mark.line + 1
            if name in mapping and not merges:
                raise MistakeError((*place, name), f"the key '{name}' is given twice. Keep one.")
            mapping[name] = convert(value, (*place, name))
        return mapping

    def line(place: Place) -> int:
        written: tuple[str, ...] = ()
        for step in map(str, place):
            if (*written, step) in lines:  # a shorter spelling leaves some steps out
                written += (step,)
        return lines.get(written, 1)

    try:
        root = _compose(text)
        return root and convert(root, ()), line
    except MistakeError as mistake:
        raise BinocError(f"{origin}, line {line(mistake.place)}: {mistake}") from mistake
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        where = f"{origin}, line {mark.line + 1}" if mark else origin
        raise BinocError(f"{where}: not valid YAML ({problem}). Correct it.") from error


def _compose(text: str) -> yaml.Node | None:
    """Parse with libyaml, which is far faster. PyYAML's own parser words the errors better."""
    import yaml

    if yaml.__with_libyaml__ and "\t" not in text:  # the two parsers disagree on tabs
        # libyaml's composer would overflow the C stack on deep nesting; this one raises.
        class Loader(yaml.composer.Composer, yaml.CSafeLoader):
            def __init__(self) -> None:
                yaml.CSafeLoader.__init__(self, text)
                yaml.composer.Composer.__init__(self)

        with contextlib.suppress(yaml.YAMLError):
            return Loader().get_single_node()
    return yaml.SafeLoader(text).get_single_node()


def read_toml(text: str, origin: str) -> tuple[Any, LineFinder]:
    """Read the `[tool.binoc]` table, or the whole file if it has no `tool` table."""
    import tomli

    def line(place: Place) -> int:
        at = max(text.find("tool.binoc"), 0)
        for key in map(str, place):
            found = re.compile(rf"\b{re.escape(key)}\b").search(text, at)
            if found and not key.isdigit():  # a position in a list is not written down
                at = found.start()
        return text.count("\n", 0, at) + 1

    try:
        data = tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise BinocError(f"{origin}: not valid TOML: {error}. Correct it.") from error
    return data["tool"].get("binoc") if isinstance(data.get("tool"), dict) else data, line
