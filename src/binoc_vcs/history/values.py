"""How freely the record may quote data: `history.values`, as it was and as it is today."""

from dataclasses import replace

from binoc_vcs.comparison.project import Project
from binoc_vcs.config.model import Config

_STRICTEST_FIRST = ("never", "auto", "always")


def restricted(config: Config, project: Project) -> Config:
    """A revision's config, with today's `history.values` if that is stricter."""
    values = min(config.history.values, project.config.history.values, key=_STRICTEST_FIRST.index)
    return replace(config, history=replace(config.history, values=values))


def allows(config: Config, stored_under: str | None) -> bool:
    """Whether a changeset that was made under some setting quotes no more than `config` allows."""
    return stored_under in _STRICTEST_FIRST[: _STRICTEST_FIRST.index(config.history.values) + 1]
