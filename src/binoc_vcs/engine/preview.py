"""Ask the writers that explained some nodes for a look at their data."""

from __future__ import annotations

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.engine.reopening import Reopened
from binoc_vcs.engine.run import RuleError, Run, contained
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk.previews import Allowance, NoPreview, Preview, Previewer
from binoc_vcs.sdk.values import Pair


def preview(snapshots: Reopened, node: DiffNode, allowance: Allowance) -> Preview:
    """A node that cannot be read again has no preview, and does not spoil the report."""
    run = snapshots.run
    try:
        pair = snapshots.pair(node)
    except (RuleError, BinocError):
        return NoPreview.NOT_AT_HAND
    if not run.shows_values(pair):
        return NoPreview.WITHHELD
    try:
        if not (writer := _previewer(run, node, pair)):
            return NoPreview.NOT_OFFERED
        with contained(writer.descriptor.name, "preview"):
            return writer.preview(pair, allowance, run) or NoPreview.NOT_OFFERED
    except RuleError as error:
        return NoPreview.NOT_AT_HAND if error.unavailable else NoPreview.UNREADABLE
    finally:
        for version in pair.nodes:
            version.item.release()


def _previewer(run: Run, node: DiffNode, pair: Pair) -> Previewer | None:
    """The writer that explained the node. For a file that only moved, one that would have."""
    writers = [writer for writer in run.rules.write if isinstance(writer, Previewer)]
    if node.comparator:
        return next((w for w in writers if w.descriptor.name == node.comparator), None)
    reading = (w for w in writers for f in w.descriptor.formats[:1] if run.artifact(pair.node, f))
    return next(reading, None)
