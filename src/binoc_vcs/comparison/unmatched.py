"""Find the settings and paths that match nothing, which are usually typing mistakes."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Changeset, Diagnostic, Side
from binoc_vcs.comparison import typos
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.run import RuleError, Run
from binoc_vcs.engine.trees import child_nodes, root_node
from binoc_vcs.sdk import Item, Node
from binoc_vcs.sdk.data.patterns import matches_any
from binoc_vcs.sdk.data.semantics import Dataset, Declaration
from binoc_vcs.sources.dvc.pointers import is_pointer
from binoc_vcs.sources.dvc.resolve import resolve_all
from binoc_vcs.sources.pathspec import PathPattern
from binoc_vcs.sources.snapshot import Snapshot

_MAX_OPENED = 16 << 20
"""A larger archive is not opened just to look for a name."""
Test = Callable[[Node], bool]


def warnings(comparison: Comparison, changeset: Changeset) -> list[Diagnostic]:
    """A warning for each setting and path that has no effect."""
    dataset = comparison.config.dataset
    named: dict[str, Test] = dict(_tests(dataset)) if comparison.left.root.kind == "folder" else {}
    if not changeset.changed:
        named |= {f"The path '{p.text}'": partial(_has_path, p) for p in comparison.pathspec.wanted}
    tests = {f"{name} matches nothing in either snapshot": test for name, test in named.items()}
    certain = list(typos.unknown_names(comparison, changeset))
    for column in typos.absent_columns(comparison, changeset):
        if column.nearest:
            certain.append(column.message)
        else:
            tests[column.message] = partial(_may_have, comparison, column)
    messages = (*_never_passed(comparison, tests), *certain)
    return [Diagnostic("warning", "binoc.matches_nothing", message) for message in messages]


def _never_passed(comparison: Comparison, tests: dict[str, Test]) -> list[str]:
    """The names of the tests that no node passes. Empty if some part cannot be searched."""
    sides: dict[Side, Snapshot] = {"to": comparison.right, "from": comparison.left}
    for side, snapshot in sides.items():
        for node in _nodes(comparison, snapshot, side) if tests else ():
            tests = {name: test for name, test in tests.items() if node and not test(node)}
            if not tests:
                break
    return list(tests)


def _tests(dataset: Dataset) -> Iterator[tuple[str, Test]]:
    """Each setting that selects paths, with the test that a selected node passes."""
    for name, entry in dataset.tables.entries.items():
        yield f"The table entry '{name}'", partial(entry.selects, name)
    for rule in dataset.files.correspondences:
        yield f"The correspondence '{rule.name}'", partial(_corresponds, rule)
    for pattern in dataset.include or ():
        if not pattern.startswith("!"):
            yield f"The include pattern '{pattern}'", partial(_included, pattern)


def _corresponds(rule: Declaration, node: Node) -> bool:
    return any(selector.match(node.path) is not None for selector in (rule.left, rule.right))


def _included(pattern: str, node: Node) -> bool:
    return matches_any((pattern,), node.path)


def _may_have(comparison: Comparison, column: typos.AbsentColumn, node: Node) -> bool:
    """Whether a node is other data for which the config names the column. It is not read to see."""
    governed = column.name in typos.named_columns(column.setting, comparison, node)
    if not governed or any(paths.contains(node.path, table) for table in column.tables):
        return False
    return node.item.kind in ("part", "symlink") or comparison.run.holds_data(node)


def _has_path(pattern: PathPattern, node: Node) -> bool:
    return pattern.matches(node.path)


def _nodes(comparison: Comparison, snapshot: Snapshot, side: Side) -> Iterator[Node | None]:
    """Every node: folders first, then DVC data, then what is inside files.

    None stands for a folder or an archive that cannot be searched.
    """
    files = []
    for node in _through_folders(comparison.run, root_node(snapshot.root, side)):
        yield node
        files.append(node)
    if comparison.objects and any(node and is_pointer(node.path) for node in files):
        resolved = resolve_all(comparison.objects.repository, snapshot)
        files = list(_through_folders(comparison.run, root_node(resolved.root, side)))
        yield from files
    links = (node for node in files if node and node.item.kind == "symlink")
    if any(comparison.run.may_open(replace(n, item=Item(n.item.name))) for n in links):
        yield None  # it may stand for an archive in the annex
    waiting = deque(node for node in files if node and node.item.kind == "file")
    while waiting:
        file = waiting.popleft()
        if not comparison.run.may_open(file):
            continue
        if (file.item.size() or 0) > _MAX_OPENED:
            yield None
        for node in _through_folders(comparison.run, file):
            yield node
            if node and node.item.kind == "file":
                waiting.append(node)


def _through_folders(run: Run, top: Node) -> Iterator[Node | None]:
    """The nodes under `top`, breadth first, without opening another file."""
    waiting = deque([top])
    while waiting:
        try:
            children = child_nodes(run, waiting.popleft()) or ()
        except RuleError:
            yield None
            continue
        yield from children
        waiting += (child for child in children if child.item.kind == "folder")
