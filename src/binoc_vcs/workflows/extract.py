"""`git binoc extract`: the changed data behind one node, in full."""

from __future__ import annotations

import csv
import io
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.comparison import arguments, recorded, rendering
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.config import load
from binoc_vcs.engine import extract as engine
from binoc_vcs.errors import BinocError
from binoc_vcs.git import revisions
from binoc_vcs.history.steps import parent_of
from binoc_vcs.sdk import words
from binoc_vcs.sources import git
from binoc_vcs.sources.snapshot import Snapshot
from binoc_vcs.sources.stability import require_stable

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?")
_CHUNK = 1 << 16


def extract(
    source: str | Path | Changeset,
    path: str,
    aspect: str = "content",
    *,
    repository: Path | None = None,
    snapshots: Sequence[str | Path] = (),
    config: Path | None = None,
    key: Sequence[str] = (),
    tolerance: float | None = None,
    fetch: bool = False,
    spreadsheet_safe: bool = False,
) -> Iterator[bytes]:
    if isinstance(source, Changeset) or Path(source).is_file():
        changeset = source if isinstance(source, Changeset) else rendering.load_one(source)
        comparison = recorded.reopened(changeset, repository, snapshots, config, fetch)
        node = _node(changeset.root, [path.removeprefix("./")])
        if node is None:
            raise _not_changed(changeset, path)
    else:
        project = Project.find(repository, fetch=fetch)
        old, new = _endpoints(project, str(source))
        comparison = Comparison.of(project, old, new, load.from_file(config))
        comparison = replace(comparison, key=tuple(key), tolerance=tolerance)
        from_here = posixpath.normpath(project.repository.prefix + path)
        node = _compared_node(comparison, [path.removeprefix("./"), from_here], aspect)
    left, right = comparison.sides
    parts = engine.extract(comparison.run, left.root, right.root, node, aspect, comparison.stores)
    return _from_stable_files(_encoded(parts, spreadsheet_safe), comparison)


def _from_stable_files(chunks: Iterator[bytes], comparison: Comparison) -> Iterator[bytes]:
    """End with an error if a file changed meanwhile. That also explains any other error."""
    try:
        yield from chunks
    except BinocError:
        require_stable(comparison.sides)
        raise
    require_stable(comparison.sides)


def _compared_node(comparison: Comparison, spellings: Sequence[str], aspect: str) -> DiffNode:
    """Compare only the node that is asked for, unless the whole changeset is needed."""
    run, (left, right) = comparison.run, comparison.sides
    if not engine.needs_claims(run, aspect):
        root = engine.explain_only(run, left.root, right.root, spellings, comparison.stores)
        if node := _node(root, spellings):
            return node
    changeset = comparison.changeset(identify=False)
    if node := _node(changeset.root, spellings):
        return node
    raise _not_changed(changeset, spellings[-1])


def _endpoints(project: Project, source: str) -> tuple[Snapshot, Snapshot]:
    """The two ends of a range, or a commit and its first parent."""
    repository = project.repository
    if source.endswith(".json") and not revisions.find(repository, source):
        raise BinocError(f"Cannot read {source}: there is no such file.")
    if revisions.endpoints(repository, source):
        return arguments.snapshots(project, [source])
    [commit] = revisions.log(repository, "-1", revisions.resolve(repository, source))
    if commit.oid in revisions.shallow_boundary(repository):
        raise BinocError(
            f"This shallow clone lacks the parent of {source}. Run `git fetch --deepen 1`."
        )
    return parent_of(project, commit), git.revision(project.objects, source)


def _node(root: DiffNode, spellings: Sequence[str]) -> DiffNode | None:
    """The node at the first path that has one. Where an item replaced another, the new one.

    A folder that holds one set of files, such as a partitioned table, stands for that set.
    """
    nodes = {node.path: node for node in root.walk()}
    found = next((nodes[path] for path in spellings if path in nodes), None)
    sets = [child for child in found.children if child.is_set] if found else []
    return sets[0] if found and found.item_type == "directory" and len(sets) == 1 else found


def _not_changed(changeset: Changeset, path: str) -> BinocError:
    changed = [node.path for node in changeset.root.walk() if node.summary and node.path]
    nearest = words.series(dict.fromkeys([*get_close_matches(path, changed), *changed]), 20)
    choices = f"The changed ones are {nearest}." if changed else "Nothing changed."
    return BinocError(f"'{path}' is not a changed node. {choices}")


def _encoded(
    parts: Iterable[bytes | Sequence[str | None]], spreadsheet_safe: bool
) -> Iterator[bytes]:
    buffer = io.StringIO()
    # The csv module quotes a lone CR only if the line end has one, so the line end is cut off.
    writer = csv.writer(buffer, lineterminator="\r\n")
    for part in parts:
        if isinstance(part, bytes) and spreadsheet_safe:
            raise BinocError(
                "This aspect gives the file's own bytes, which --spreadsheet-safe would alter. "
                "Leave it out, or ask for an aspect such as rows_added."
            )
        if isinstance(part, bytes):
            yield part
            continue
        writer.writerow([_neutral(cell or "") for cell in part] if spreadsheet_safe else part)
        buffer.seek(buffer.tell() - 2)
        buffer.write("\n")
        buffer.truncate()
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _neutral(cell: str) -> str:
    """Put a quote before what a spreadsheet would run as a formula."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
