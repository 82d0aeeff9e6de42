"""Changesets kept as notes: a cache while the data exists, and the record once it is gone."""

from __future__ import annotations

import json
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from binoc_vcs.changeset import wire
from binoc_vcs.changeset.model import NO_CHANGE, Changeset
from binoc_vcs.changeset.tags import UNAVAILABLE
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import PREFIX, Comparison
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.git import notes
from binoc_vcs.history.steps import Step
from binoc_vcs.history.steps import parent_of as parent_of
from binoc_vcs.sdk import Section
from binoc_vcs.sdk.data.identity import IdentityError
from binoc_vcs.sources.snapshot import Snapshot

_SAVE_EVERY = 2.0
"""Seconds between writes, which is the most that an interrupted run loses."""
_OPENNESS = ("never", "auto", "always")
_UNCHECKED = "From a stored note, which could not be checked against the data under today's config."
_SHALLOW = (
    "This shallow clone lacks the history before this point. `git fetch --unshallow` gets it."
)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    recorded: int = 0
    current: int = 0
    incomplete: int = 0


def comparison(project: Project, left: Snapshot, right: Snapshot) -> Comparison:
    """The one way in which history is compared, so that notes serve every reader."""
    config = project.usable_config_at(right) or project.config
    left_config = project.usable_config_at(left)
    return Comparison(
        project.objects, left, right, config, left_config, data_only=True, for_history=True
    )


def lacks_data(changeset: Changeset) -> bool:
    return any(UNAVAILABLE in node.tags for node in changeset.root.walk())


def note_lines(changesets: Sequence[Changeset]) -> notes.Lines:
    lines: dict[str, list[bytes]] = {}
    for changeset in changesets:
        line = json.dumps(wire.dump(changeset), separators=(",", ":"), ensure_ascii=False)
        lines.setdefault(changeset.metadata[PREFIX + "to-commit"], []).append(line.encode())
    return lines


@dataclass
class NoteStore:
    project: Project
    executor: Map = map

    def sections(self, steps: Sequence[Step]) -> list[Section]:
        """From a current note, or computed; failing both, from an older note or as a gap."""
        found = {step: self._current(step) for step in steps}
        missing = [step for step, changeset in found.items() if changeset is None and step.left]
        computed = dict(zip(missing, self._compute(missing), strict=True))
        return [self._section(step, found[step] or computed.get(step)) for step in steps]

    def record(self, steps: Sequence[Step]) -> Outcome:
        """Attach what is missing, oldest first. An incomplete result is not worth keeping."""
        missing = [step for step in reversed(steps) if step.left and not self._current(step)]
        waiting: list[Changeset] = []
        recorded, saved = 0, time.monotonic()
        try:
            for step, result in zip(missing, self._compute(missing), strict=True):
                if isinstance(result, str):
                    _log.warning("%s was not recorded. %s", step.right.name, result)
                elif not lacks_data(result):
                    waiting.append(result)
                    recorded += 1
                if time.monotonic() - saved > _SAVE_EVERY:
                    batch, waiting, saved = waiting, [], time.monotonic()
                    self.attach(batch)
        finally:
            self.attach(waiting)
        current = sum(step.left is not None for step in steps) - len(missing)
        return Outcome(recorded, current, len(steps) - current - recorded)

    def attach(self, changesets: Sequence[Changeset]) -> None:
        if changesets:
            notes.add(self.project.objects, note_lines(changesets))

    @cached_property
    def _notes(self) -> notes.Notes:
        return notes.Notes(self.project.objects)

    def _compute(self, steps: Sequence[Step]) -> Iterator[Changeset | str]:
        tasks = [(self.project, step.left, step.right) for step in steps if step.left]
        if len(tasks) == 1:  # then share out its files instead
            return iter([_compute(tasks[0], self.executor)])
        return iter(self.executor(_compute, tasks))

    def _stored(self, step: Step) -> Iterator[Changeset]:
        """The changesets in a commit's note that end at its tree, newest first."""
        for line in reversed(self._notes.readable_lines(step.right.commit or "")):
            try:
                [changeset] = wire.parse(line, f"A note on {step.right.name}")
            except wire.NewerFormatError as error:
                _log.warning("%s The note is kept.", error)
            except (BinocError, ValueError):
                _log.warning(
                    "A note on %s is not a changeset. It is kept, and not used.", step.right.name
                )
            else:
                if changeset.metadata.get(PREFIX + "to") == f"git:{step.right.tree}":
                    yield changeset

    def _current(self, step: Step) -> Changeset | None:
        stored = list(self._stored(step))
        if step.left is None or not stored:
            return None
        wanted = comparison(self.project, step.left, step.right)
        for changeset in stored:
            fingerprint = changeset.metadata.get(PREFIX + "fingerprint")
            if fingerprint == wanted.fingerprint and not lacks_data(changeset):
                return wanted.named(changeset)
        return None

    def _section(self, step: Step, result: Changeset | str | None) -> Section:
        if isinstance(result, Changeset) and not lacks_data(result):
            changeset, notice = result, ""
        elif older := self._older(step):
            changeset, notice = older, _UNCHECKED
        elif isinstance(result, Changeset):
            changeset, notice = result, "Incomplete: some data was not available."
        else:
            changeset, notice = Changeset("unknown", step.right.name, NO_CHANGE), result or _SHALLOW
        return Section(changeset, step.title, step.date, notice)

    def _older(self, step: Step) -> Changeset | None:
        """A note on the same stretch under other settings, unless it shows too many values."""
        config = self.project.usable_config_at(step.right) or self.project.config
        allowed = _OPENNESS[: _OPENNESS.index(config.history.values) + 1]
        field = "from" if step.left else "from-commit"
        start = f"git:{step.left.tree}" if step.left else step.hidden_parent
        for changeset in self._stored(step):
            facts = changeset.metadata
            same_stretch = start and facts.get(PREFIX + field) == start
            if (
                same_stretch
                and facts.get(PREFIX + "values") in allowed
                and not lacks_data(changeset)
            ):
                return changeset
        return None


def _compute(task: tuple[Project, Snapshot, Snapshot], executor: Map = map) -> Changeset | str:
    """A changeset, or why a key policy refuses one. NoteStore cannot be repaired, so it goes on."""
    try:
        return comparison(*task).changeset(executor)
    except IdentityError as error:
        return str(error)
