"""Every config key, with its default. The `dataset` section is in `sdk.data.semantics`."""

from __future__ import annotations

import hashlib
import json
from dataclasses import field, fields, is_dataclass
from functools import cached_property
from typing import Any, Literal

from binoc_vcs.changeset.tags import DAMAGE
from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.semantics import Dataset
from binoc_vcs.sdk.report import Group, Report, Verbosity


@frozen
class Rules:
    expand: tuple[str, ...] = ()
    parse: tuple[str, ...] = ()
    pair: tuple[str, ...] = ()
    write: tuple[str, ...] = ()
    compact: tuple[str, ...] = ()
    annotate: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    options: dict[str, dict[str, Any]] = field(default_factory=dict)


@frozen
class Markdown:
    verbosity: Verbosity = Report.verbosity
    groups: tuple[Group, ...] = ()
    max_examples_per_block: int = Report.max_examples
    max_value_chars: int = Report.max_value_chars


@frozen
class Output:
    markdown: Markdown = Markdown()


@frozen
class History:
    changelog: str = "CHANGELOG.md"
    release_tags: str = "*"
    values: Literal["auto", "always", "never"] = "auto"


@frozen
class Check:
    fail_on: tuple[str, ...] = DAMAGE
    on_release: bool = False


@frozen
class Config:
    dataset: Dataset = field(default_factory=Dataset)
    rules: Rules = field(default_factory=Rules)
    output: Output = Output()
    history: History = History()
    check: Check = Check()

    @cached_property
    def fingerprint(self) -> str:
        """A hash of what can alter a changeset.

        Defaults are left out, so that a key added by a later release keeps old notes current.
        So are the fields marked `compare=False`, which do not alter a changeset.
        """
        semantic = Config(self.dataset, self.rules, history=History(self.history.changelog))
        text = json.dumps(_given(semantic, Config()), default=str)
        return hashlib.sha256(text.encode()).hexdigest()[:16]


def _given(value: Any, default: Any = None) -> Any:
    """The settings that differ from their defaults, as JSON. Stored notes depend on this form."""
    if is_dataclass(value):
        defaults = {f.name: getattr(default, f.name, f.default) for f in fields(value) if f.compare}
        return {
            name: _given(getattr(value, name), usual)
            for name, usual in sorted(defaults.items())
            if getattr(value, name) != usual
        }
    if isinstance(value, dict):
        return [[str(key), _given(inner)] for key, inner in value.items()]
    return [_given(inner) for inner in value] if isinstance(value, tuple) else value
