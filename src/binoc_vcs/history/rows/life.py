"""A table's life: each commit that changed it, with a summary."""

from __future__ import annotations

from collections.abc import Iterator

from binoc_vcs.history.rows import reports
from binoc_vcs.history.rows.lineage import Derivation
from binoc_vcs.history.rows.records import Remark, TableRevision, short
from binoc_vcs.history.rows.subject import Subject
from binoc_vcs.history.rows.versions import Gap
from binoc_vcs.history.rows.walk import SHALLOW, Walk
from binoc_vcs.sdk import words


def revisions(subject: Subject, walk: Walk[None]) -> Iterator[TableRevision | Remark]:
    walk.start(subject, None)
    walk.hold(map(_of_gap, walk.new_gaps(subject.gaps)))
    for version, _ in walk:
        yield from walk.due(version)
        step = subject.lineage.step(version)
        if walk.includes(version.commit):
            size = version.count, len(version.columns)
            yield TableRevision(version.commit, version.path, *size, words.sentence(_summary(step)))
            if step.shallow:
                yield Remark(SHALLOW)
        walk.hold(map(_of_gap, walk.new_gaps(step.gaps)))
        for source in step.sources:
            walk.hand(source, None)
    yield from walk.due()


def _of_gap(gap: Gap) -> TableRevision:
    rows = None if gap.hides_changes else 0
    return TableRevision(gap.commit, gap.path, rows, gap.width, words.sentence(gap.cause), gap=True)


def _summary(step: Derivation) -> str:
    new = step.version
    if not step.sources:
        if not step.hidden:
            return reports.summary(None, new)
        size = f"{words.count(len(new.columns), 'column')}, {words.count(new.count, 'row')}"
        return f"the oldest version that can be read ({size})"
    old = step.sources[0]
    if step.sources[1:] and len(new.commit.parents) == 1:
        return f"gathered from {words.series(source.path for source in step.sources)}"
    change = reports.summary(old, new)
    if step.gaps:
        against = f"against {short(old.commit)}: {change}"
        change = f"{'restored' if step.loss else 'readable again'}; " + (
            against if change else f"the same as at {short(old.commit)}"
        )
    elif step.sources[1:]:
        change = f"merged in: {change or 'no change to the data'}"
    moved = f"moved from {old.path}" if old.path != new.path else ""
    return "; ".join(filter(None, [moved, change])) or "no change to the data"
