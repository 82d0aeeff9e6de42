"""Read DVC's YAML, and fill in the variables of a stage in `dvc.yaml` as DVC does."""

from __future__ import annotations

import contextlib
import itertools
import posixpath
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

Reader = Callable[[str], bytes | None]
"""Gives a file of a snapshot by its path, or None."""
VARIABLE = re.compile(r"\$\{\s*([^}]*?)\s*\}")
_NUMBER = re.compile(r"[-+]?\.?\d.*")
_WORDS = {
    **dict.fromkeys(("True", "TRUE"), "true"),
    **dict.fromkeys(("False", "FALSE"), "false"),
    **dict.fromkeys(("null", "Null", "NULL", "~"), "None"),
}


def read_yaml(data: bytes | None, name: str = "it", *, variables: bool = False) -> Any:
    """Every scalar stays text: DVC writes `path: no` and `path: 12:30` without quotes.

    In a file that holds `variables`, each is spelled as DVC puts it in a name: `0.10` as `0.1`.
    """
    import yaml

    try:
        return yaml.load(data or b"", _loader(variables)) or {}
    except yaml.YAMLError as error:
        raise ValueError(f"{name} is not valid YAML") from error


def variables_in(folder: str, sources: list[Any], read: Reader) -> dict[str, Any]:
    """The variables of a pipeline. Each source is a mapping, or the name of a file with one."""
    variables: dict[str, Any] = {}
    for source in sources:
        if isinstance(source, str):
            file = posixpath.normpath(posixpath.join(folder, source.partition(":")[0]))
            source = read_yaml(read(file), file, variables=True)
        variables |= source
    return variables


def instance(stage: Mapping[str, Any], name: str, variables: Mapping[str, Any]) -> dict[str, Any]:
    """The variables `item` and `key` for one instance of a foreach or matrix stage."""

    def labelled(values: Any, prefix: str = "") -> dict[str, Any]:
        if isinstance(values, str):
            values = _lookup(VARIABLE.sub(r"\1", values), variables)
        if isinstance(values, dict):
            return values
        if all(isinstance(value, str) for value in values):
            return {(filled := fill(value, variables)): filled for value in values}
        return {f"{prefix}{number}": value for number, value in enumerate(values)}

    if "foreach" in stage:
        return {"key": name, "item": labelled(stage["foreach"])[name]}
    axes = {axis: labelled(values, axis) for axis, values in stage.get("matrix", {}).items()}
    for labels in itertools.product(*axes.values()):
        if "-".join(labels) == name:
            item = {axis: axes[axis][label] for axis, label in zip(axes, labels, strict=True)}
            return {"key": name, "item": item}
    return {}


def fill(template: str, variables: Mapping[str, Any]) -> str:
    return VARIABLE.sub(lambda found: _lookup(found[1], variables), template)


def _lookup(name: str, variables: Any) -> Any:
    for step in re.findall(r"[^.[\]]+", name):
        variables = variables[int(step) if isinstance(variables, list) else step]
    return variables


@cache
def _loader(variables: bool) -> Any:
    import yaml

    base: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

    class VariableLoader(base):  # type: ignore[misc]
        def construct_scalar(self, node: yaml.ScalarNode) -> str:
            return str(node.value) if node.style else _as_dvc_spells(node.value)

    return VariableLoader if variables else base


def _as_dvc_spells(text: str) -> str:
    """DVC reads an unquoted scalar by YAML 1.2, and prints the value as Python does."""
    if _NUMBER.fullmatch(text):
        for parse in (int, lambda digits: int(digits, 0), float):
            with contextlib.suppress(ValueError):
                return str(parse(text))
    return _WORDS.get(text, text)
