"""Turn the name that a user gives a table into its logical path, or offer the nearest tables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from binoc_vcs.changeset import paths
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.browsing import WholeTrees
from binoc_vcs.engine.run import RuleError
from binoc_vcs.git.revisions import Commit
from binoc_vcs.history.rows import lookup
from binoc_vcs.history.rows.sightings import Finder
from binoc_vcs.sdk import Node
from binoc_vcs.sdk.data import TABLE
from binoc_vcs.sources.pathspec import Pathspec

_MAX_FILES = 20_000
"""So many files are searched for a name like one that was not found."""


def logical(finder: Finder, commit: Commit, name: str) -> str:
    """A name is relative to the current folder. `book.xlsx/Sheet` means `book.xlsx/>Sheet`."""
    repository = finder.project.repository
    spec = Pathspec.parse(
        ["./" * name.startswith(":") + name], repository.prefix, repository.work_tree
    )
    given = spec.of_data().wanted[0].text
    trees, path = _trees(finder, commit), ""
    for step in given.split("/"):
        holder = trees.find("to", path) if path else None
        opened = step.startswith(">") or bool(holder and holder.item.kind != "folder")
        path = paths.child(path, step.removeprefix(">"), opened=opened)
    return path


def tables_near(finder: Finder, commit: Commit, path: str) -> str:
    """A sentence to append: the tables in whatever comes nearest to holding a path."""
    trees = _trees(finder, commit)
    places = (trees.find("to", place) for place in (path, *paths.ancestors(path)))
    around = next(filter(None, places), None)
    inside = around and (around.item.kind != "folder" or around.path == path)
    for holder in ([around] if around and inside else []) + [trees.root("to")]:
        files = {node.path: node for node in islice(_files(trees, holder), _MAX_FILES)}
        if offer := lookup.nearest_paths(path, files, lambda p: _has_table(trees, files[p])):  # noqa: B023
            return offer
    return ""


def _trees(finder: Finder, commit: Commit) -> WholeTrees:
    snapshot = finder.snapshot(commit)
    comparison = Comparison.of(finder.project, snapshot, snapshot, finder.config)
    return WholeTrees(comparison.run, snapshot.root, snapshot.root, comparison.stores)


def _files(trees: WholeTrees, holder: Node) -> Iterator[Node]:
    for node in trees.contents(holder) or ():
        if not node.item.name.startswith("."):
            yield from _files(trees, node) if node.item.kind == "folder" else [node]


def _has_table(trees: WholeTrees, node: Node) -> bool:
    """Data that is stored elsewhere is taken on trust, so that nothing is downloaded."""
    with suppress(RuleError):
        if node.external or trees.run.may_open(node):
            return True
        return trees.run.holds_data(node) and bool(trees.artifact(node, TABLE))
    return True
