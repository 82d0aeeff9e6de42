"""Changesets kept as notes: a cache while the data exists, and the record once it is gone."""

from __future__ import annotations

import json
import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from binoc_vcs.changeset import wire
from binoc_vcs.changeset.model import NO_CHANGE, Changeset, has_error
from binoc_vcs.changeset.tags import UNAVAILABLE
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import PREFIX, Comparison
from binoc_vcs.config.model import Config
from binoc_vcs.engine import registry
from binoc_vcs.engine.compare import Map
from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.git import notes
from binoc_vcs.history import values
from binoc_vcs.history.abridged import for_note
from binoc_vcs.history.steps import Step
from binoc_vcs.sdk import Section
from binoc_vcs.sdk.data.identity import IdentityError
from binoc_vcs.sources.snapshot import Snapshot

_SAVE_EVERY = 2.0
"""Seconds between writes, which is the most that an interrupted run loses."""
_UNCHECKED = "From a stored note, which could not be checked against the data under today's config."
_SHALLOW = (
    "This shallow clone lacks the history before this point. `git fetch --unshallow` gets it."
)
_log = logging.getLogger(__name__)


@frozen
class RecordCounts:
    """How many commits `record` dealt with in each way."""

    recorded: int = 0
    current: int = 0
    kept: int = 0
    """Those that keep an older note, since the data to make it again is gone."""
    incomplete: int = 0


def comparison(project: Project, left: Snapshot, right: Snapshot) -> Comparison:
    """The one way in which history is compared, so that notes serve every reader."""
    config, left_config = _config(project, right), project.usable_config_at(left)
    return Comparison(
        project.objects, left, right, config, left_config, data_only=True, for_history=True
    )


def lacks_data(changeset: Changeset) -> bool:
    return any(UNAVAILABLE in node.tags for node in changeset.root.walk())


def note_lines(changesets: Sequence[Changeset]) -> notes.Lines:
    lines: dict[str, list[bytes]] = {}
    for changeset in changesets:
        lines.setdefault(changeset.metadata[PREFIX + "to-commit"], []).append(_line(changeset))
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

    def record(self, steps: Sequence[Step]) -> RecordCounts:
        """Attach what is missing, oldest first. A result that lacks data is not worth keeping."""
        missing = [step for step in reversed(steps) if step.left and not self._current(step)]
        cut_off = sum(step.left is None for step in steps)
        tally = Counter(current=len(steps) - len(missing) - cut_off, incomplete=cut_off)
        waiting: list[Changeset] = []
        saved = time.monotonic()
        try:
            for step, result in zip(missing, self._compute(missing), strict=True):
                if isinstance(result, str):
                    _log.warning("%s was not recorded. %s", step.right.name, result)
                    tally["incomplete"] += 1
                elif lacks_data(result):
                    tally["kept" if self._older(step) else "incomplete"] += 1
                elif _line(result) in self._lines(step):
                    tally["current"] += 1
                else:
                    waiting.append(result)
                    tally["recorded"] += 1
                if time.monotonic() - saved > _SAVE_EVERY:
                    batch, waiting, saved = waiting, [], time.monotonic()
                    self._attach(batch)
        finally:
            self._attach(waiting)
        return RecordCounts(**tally)

    def _attach(self, changesets: Sequence[Changeset]) -> None:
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

    def _lines(self, step: Step) -> list[bytes]:
        return self._notes.readable_lines(step.right.commit or "")

    def _stored(self, step: Step) -> Iterator[Changeset]:
        """The whole changesets in a commit's note that end at its tree, newest first."""
        for line in reversed(self._lines(step)):
            try:
                [changeset] = wire.parse(line, f"A note on {step.right.name}")
            except wire.NewerFormatError as error:
                _log.warning("%s The note is kept.", error)
            except (BinocError, ValueError):
                _log.warning(
                    "A note on %s is not a changeset. It is kept, and not used.", step.right.name
                )
            else:
                same_end = changeset.metadata.get(PREFIX + "to") == f"git:{step.right.tree}"
                if same_end and not lacks_data(changeset):
                    yield changeset

    def _fitting(self, step: Step) -> list[Changeset]:
        """The stored changesets of the same trees under the same settings, by whatever rules."""
        stored = list(self._stored(step))
        if step.left is None or not stored:
            return []
        wanted = comparison(self.project, step.left, step.right)
        fingerprint = wanted.fingerprint
        return [
            wanted.named(c) for c in stored if c.metadata.get(PREFIX + "fingerprint") == fingerprint
        ]

    def _current(self, step: Step) -> Changeset | None:
        """A stored changeset that comparing the data again could not improve on."""
        return next((c for c in self._fitting(step) if _by_our_rules(c) and _is_final(c)), None)

    def _section(self, step: Step, result: Changeset | str | None) -> Section:
        if isinstance(result, Changeset) and not lacks_data(result):
            changeset, notice = result, ""
        elif fitting := self._fitting(step):
            changeset, notice = max(fitting, key=lambda stored: stored.complete), ""
        elif older := self._older(step):
            changeset, notice = older, _UNCHECKED
        elif isinstance(result, Changeset):
            changeset, notice = result, "Incomplete: some data was not available."
        else:
            changeset, notice = Changeset("unknown", step.right.name, NO_CHANGE), result or _SHALLOW
        return Section(changeset, step.title, step.date, notice, step.author)

    def _older(self, step: Step) -> Changeset | None:
        """A note on the same stretch under any settings, unless it shows too many values."""
        config = _config(self.project, step.right)
        field = "from" if step.left else "from-commit"
        start = f"git:{step.left.tree}" if step.left else step.hidden_parent
        for changeset in self._stored(step):
            facts = changeset.metadata
            same_start = start and facts.get(PREFIX + field) == start
            if same_start and values.allows(config, facts.get(PREFIX + "values")):
                return changeset
        return None


def _config(project: Project, snapshot: Snapshot) -> Config:
    return values.restricted(project.usable_config_at(snapshot) or project.config, project)


def _line(changeset: Changeset) -> bytes:
    return json.dumps(for_note(changeset), separators=(",", ":"), ensure_ascii=False).encode()


def _by_our_rules(changeset: Changeset) -> bool:
    """Whether every pack that is installed here had a part in it, at the same version.

    A pack that is not installed here knew something that we do not, and is no reason to redo it.
    """
    used = f", {changeset.metadata.get(PREFIX + 'packs')}, "
    return all(f", {pack.name} {pack.version}, " in used for pack in registry.installed())


def _is_final(changeset: Changeset) -> bool:
    """Whether all that was not read is damaged. An extra or a retry may mend anything else."""
    failed = (node for node in changeset.root.walk() if has_error(node.diagnostics))
    return all(set(node.details.get("unread", {}).values()) == {"damaged"} for node in failed)


def _compute(task: tuple[Project, Snapshot, Snapshot], executor: Map = map) -> Changeset | str:
    """A changeset, or why a key policy refuses one. History cannot be repaired, so it goes on."""
    try:
        return comparison(*task).changeset(executor)
    except IdentityError as error:
        return str(error)
