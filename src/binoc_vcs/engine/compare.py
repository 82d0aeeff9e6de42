"""Two items in, one changeset out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol, TypeVar

from binoc_vcs.changeset.model import Changeset, Diagnostic, has_error
from binoc_vcs.engine.browsing import Stores
from binoc_vcs.engine.explain import Account, explain, make_claims, touched
from binoc_vcs.engine.pairing import Correspondence, correspondences, pair_up
from binoc_vcs.engine.projection import project
from binoc_vcs.engine.run import RuleError, Run, checked, contained
from binoc_vcs.engine.trees import Trees
from binoc_vcs.sdk.items import Item
from binoc_vcs.sdk.rules import Review
from binoc_vcs.sdk.values import Explanation

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class Map(Protocol):
    """Like the built-in `map`. The function and the tasks pickle, so it may run them anywhere."""

    def __call__(
        self, function: Callable[[_Task], _Result], tasks: Sequence[_Task], /
    ) -> Iterable[_Result]: ...


def compare(
    run: Run, left: Item, right: Item, executor: Map = map, stores: Stores | None = None
) -> Changeset:
    left, right = run.sidecars.attach_from_disk(left, right)
    trees = Trees(run, left, right, stores)
    pair_up(trees)
    accounts, loose = explain_all(run, correspondences(trees), executor)
    _review(trees, accounts)
    loose += _attach_reports(trees, accounts)

    by_path = {c.pair.path: c for c, account in accounts.items() if account.explanation.edits}
    claimed = {path: accounts[c] for path, c in by_path.items()}
    claims, errors = make_claims(run, claimed)
    accounts.update({by_path[path]: account for path, account in claimed.items()})

    root = project(run, accounts)
    found = [diagnostic for node in root.walk() for diagnostic in node.diagnostics]
    return Changeset("", "", root, tuple(claims), tuple(dict.fromkeys([*found, *loose, *errors])))


def explain_all(
    run: Run, every: Sequence[Correspondence], executor: Map = map
) -> tuple[dict[Correspondence, Account], list[Diagnostic]]:
    """Explain each correspondence, and a set's files by what its writer says of them.

    A set that cannot be explained is dropped, and its files are explained one by one, unless
    its other version is a single file. Its errors are returned if none of the files shows a cause.
    """

    def each(some: Sequence[Correspondence]) -> dict[Correspondence, Account]:
        leaves = [c for c in some if _reads_content(c)]
        results = executor(partial(explain, run), leaves) if leaves else ()
        explained = dict(zip(leaves, results, strict=True))
        return {c: explained.get(c) or explain(run, c) for c in some}

    accounts = each([c for c in every if not c.pair.set])
    files = {c.pair.node: c for c in every if c.pair.set}
    errors: list[Diagnostic] = []
    for whole in [c for c in accounts if c.pair.files]:
        account, pairs = accounts[whole], whole.pair.files
        own = [files.get(pair.node) for pair in pairs]
        for file, told in zip(own, account.explanation.files, strict=False):
            if file:
                given = Account(told, account.comparator) if told else None
                accounts[file] = explain(run, file, given)
        if account.explanation.files or not all(node.like for node in whole.pair.nodes):
            accounts |= each([file for file in own if file and file not in accounts])
            continue
        del accounts[whole]
        alone = each([replace(c, pair=replace(c.pair, set=None)) for c in own if c])
        accounts |= alone
        if not any(has_error(a.explanation.diagnostics) for a in alone.values()):
            errors += (d for d in account.explanation.diagnostics if d.severity == "error")
    return accounts, errors


def _review(trees: Trees, accounts: dict[Correspondence, Account]) -> None:
    """Run the rules that restate pairs in the light of each other."""
    owners = {c.pair.node: c for c in accounts}
    for rule in trees.run.rules.compact:
        if isinstance(rule, Review):
            name = rule.descriptor.name
            explained = [(c.pair, account.explanation) for c, account in accounts.items()]
            try:
                with contained(name, "compact"):
                    for pair, restated in list(rule.review(explained, trees) or ()):
                        account = touched(accounts[owners[pair.node]], name)
                        explanation = checked(restated, Explanation)
                        accounts[owners[pair.node]] = replace(account, explanation=explanation)
            except RuleError as error:
                trees.report(error.diagnostic, (), ())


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
