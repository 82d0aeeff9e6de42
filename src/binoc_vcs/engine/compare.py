"""Two items in, one changeset out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol, TypeVar

from binoc_vcs.changeset.model import Changeset, Diagnostic
from binoc_vcs.engine import sidecars
from binoc_vcs.engine.explain import Account, explain, make_claims
from binoc_vcs.engine.pairing import Correspondence, correspondences, pair_up
from binoc_vcs.engine.projection import project
from binoc_vcs.engine.run import Run
from binoc_vcs.engine.trees import Trees
from binoc_vcs.sdk.items import Item

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class Map(Protocol):
    """Like the built-in `map`. The function and the tasks pickle, so it may run them anywhere."""

    def __call__(
        self, function: Callable[[_Task], _Result], tasks: Sequence[_Task], /
    ) -> Iterable[_Result]: ...


def compare(run: Run, left: Item, right: Item, executor: Map = map) -> Changeset:
    trees = Trees(run, *(sidecars.attach_from_disk(root, run.parsers) for root in (left, right)))
    pair_up(trees)
    every = list(correspondences(trees))
    leaves = [c for c in every if _reads_content(c)]
    explained = dict(zip(leaves, executor(partial(explain, run), leaves), strict=True))
    accounts = {c: explained.get(c) or explain(run, c) for c in every}
    loose = _attach_reports(trees, accounts)

    by_path = {c.pair.path: c for c in every if accounts[c].explanation.edits}
    claimed = {path: accounts[c] for path, c in by_path.items()}
    claims, errors = make_claims(run, claimed)
    accounts.update({by_path[path]: account for path, account in claimed.items()})

    root = project(run, accounts)
    found = [diagnostic for node in root.walk() for diagnostic in node.diagnostics]
    return Changeset("", "", root, tuple(claims), tuple(dict.fromkeys([*found, *loose, *errors])))


def _reads_content(correspondence: Correspondence) -> bool:
    pair = correspondence.pair
    identical = pair.link and pair.link.identical
    return pair.members is None and pair.node.item.kind != "folder" and not identical


def _attach_reports(trees: Trees, accounts: dict[Correspondence, Account]) -> list[Diagnostic]:
    """Put what pair rules reported on the nodes concerned. Returns the reports that have none."""
    owners = {node: c for c in accounts for node in c.pair.nodes}
    loose = []
    for diagnostic, nodes, tags in trees.reports:
        concerned = dict.fromkeys(owners[node] for node in nodes if node in owners)
        for owner in concerned:
            old = accounts[owner].explanation
            new = replace(old, tags=old.tags | tags, diagnostics=(*old.diagnostics, diagnostic))
            accounts[owner] = replace(accounts[owner], explanation=new)
        if not concerned:
            loose.append(diagnostic)
    return loose
