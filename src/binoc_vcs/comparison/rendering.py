"""Turn changesets into text with an installed renderer, and read them back from files."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from binoc_vcs import helpers
from binoc_vcs.changeset import wire
from binoc_vcs.changeset.model import Changeset
from binoc_vcs.config.model import Config
from binoc_vcs.engine.run import checked
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk import Report, Section, words
from binoc_vcs.sdk.report import Renderer


def report(sections: Iterable[Section], config: Config | None = None) -> Report:
    markdown = (config or Config()).output.markdown
    return Report(
        sections=tuple(sections),
        verbosity=markdown.verbosity,
        groups=markdown.groups,
        max_examples=markdown.max_examples_per_block,
        max_value_chars=max(8, markdown.max_value_chars),
    )


def renderer(format: str) -> Renderer:
    installed = helpers.group("renderers")
    if format not in installed:
        raise BinocError(
            f"There is no format '{format}'. The formats are {words.series(sorted(installed), 20)}."
        )
    entry = installed[format]
    ours = entry.value.startswith("binoc_vcs.")
    found: Renderer = entry.load() if ours else partial(_plugin, entry)
    return found


def _plugin(entry: helpers.EntryPoint, report: Report) -> str:
    try:
        return checked(entry.load()(report), str)
    except Exception as error:
        raise BinocError(
            f"The renderer '{entry.name}' ({entry.value}) failed: {type(error).__name__}: {error}. "
            "Upgrade it, or choose another --format."
        ) from error


def load(path: str | Path) -> list[Changeset]:
    try:
        return wire.parse(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise BinocError(f"Cannot read {path}: {error.strerror}.") from error


def load_one(path: str | Path) -> Changeset:
    changesets = load(path)
    if len(changesets) != 1:
        raise BinocError(f"{path} holds {len(changesets)} changesets. Name a file that holds one.")
    return changesets[0]
