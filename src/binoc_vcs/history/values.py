"""How freely the record may quote data: `history.values`, as it was and as it is today."""

from dataclasses import replace
from typing import Literal

from binoc_vcs.comparison.project import Project
from binoc_vcs.config.model import Config

_STRICTEST_FIRST: tuple[Literal["never", "auto", "always"], ...] = ("never", "auto", "always")


def restricted(config: Config, project: Project) -> Config:
    """A revision's config, with today's `history.values` if that is stricter."""
    return at_most(config, project.config.history.values)


def at_most(config: Config, setting: str) -> Config:
    """A config with another `history.values` if that is stricter. An unknown one is strictest."""
    limit = next((known for known in _STRICTEST_FIRST if known == setting), _STRICTEST_FIRST[0])
    values = min(config.history.values, limit, key=_STRICTEST_FIRST.index)
    return replace(config, history=replace(config.history, values=values))


def allows(config: Config, stored_under: str | None) -> bool:
    """Whether a changeset that was made under some setting quotes no more than `config` allows."""
    return stored_under in _STRICTEST_FIRST[: _STRICTEST_FIRST.index(config.history.values) + 1]
