"""The pairing loop, and the pairs that it leaves to be explained."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from binoc_vcs.engine.run import RuleError, contained
from binoc_vcs.engine.trees import Trees
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk.rules import PairRule
from binoc_vcs.sdk.values import Link, Node, Pair


@dataclass(frozen=True, eq=False)
class Correspondence:
    """A pair, what its links imply, and where it goes in the changeset."""

    pair: Pair
    action: str
    above: Node | None
    """The node of the correspondence that holds this one."""
    failures: tuple[RuleError, ...] = ()
    file_counts: tuple[int, int] | None = None
    """For a container on both sides, how many files it held directly before and after."""


def pair_up(trees: Trees) -> None:
    """Pair, then expand, until nothing is new. Rules that wait go one at a time, last."""
    rules, turns = trees.run.rules.pair, Counter[str]()
    while True:
        linked = [_apply(rule, trees, turns) for rule in rules if not rule.descriptor.waits]
        if trees.expand_waiting() or any(linked):
            continue
        if not any(_apply(rule, trees, turns) for rule in rules if rule.descriptor.waits):
            return


def correspondences(trees: Trees) -> list[Correspondence]:
    """Everything that is not known to be unchanged: parents first, and the sets of files last."""
    plain = [*_new_side(trees, trees.root("to"), "", ""), *_removals(trees, trees.root("from"))]
    files: dict[Node, list[int]] = {}
    for place, found in enumerate(plain if trees.sets else ()):
        # A file that moved into a set or out of one is news of its own.
        if all(node in trees.sets for node in found.pair.nodes if not _is_shared(found.pair, node)):
            whole = trees.sets[found.pair.node]
            files.setdefault(link.right if (link := trees.link(whole)) else whole, []).append(place)
    sets, wholes = [], dict.fromkeys(trees.sets.values())
    for whole in wholes:
        link = trees.link(whole)
        newest = link.right if link else whole
        if newest is not whole and newest in wholes:
            continue
        places = files.get(newest, [])
        sets.append(_set(newest, link, tuple(plain[place].pair for place in places)))
        for place in places:
            plain[place] = replace(plain[place], pair=replace(plain[place].pair, set=sets[-1].pair))
    # A set that became one file is explained once, as the set.
    taken = {found.pair.node for found in sets}
    return [*(found for found in plain if found.pair.node not in taken), *sets]


def _is_shared(pair: Pair, node: Node) -> bool:
    return bool(pair.link and pair.link.shared and node is pair.left)


def _set(node: Node, link: Link | None, files: tuple[Pair, ...]) -> Correspondence:
    if link:
        action = link.action or ("modify" if link.left.path == node.path else "move")
        return Correspondence(Pair(node.path, link.left, node, link, files=files), action, None)
    if node.side == "to":
        return Correspondence(Pair(node.path, None, node, files=files), "add", None)
    return Correspondence(Pair(node.path, node, None, files=files), "remove", None)


def _apply(rule: PairRule, trees: Trees, turns: Counter[str]) -> bool:
    descriptor, linked = rule.descriptor, False
    trees.turn, trees.sees_beneath_settled = turns[descriptor.name], descriptor.sees_beneath_settled
    turns[descriptor.name] += 1
    try:
        with contained(descriptor.name, "pair"):
            for link in rule.pair(trees) or ():
                if link.evidence not in descriptor.emits:
                    raise BinocError(
                        f"The pair rule {descriptor.name} gave evidence '{link.evidence}' that it "
                        "does not declare. Upgrade its pack, or list it under rules.disable."
                    )
                linked |= trees.add(link)
    except RuleError as error:
        trees.report(error.diagnostic, (), ())
    trees.sees_beneath_settled = False
    return linked


def _new_side(trees: Trees, node: Node, real: str, shown: str) -> Iterator[Correspondence]:
    """`real` is the path of an ancestor that is reported at the path `shown`."""
    link, children = trees.link(node), trees.known_children(node)
    if link and link.path:
        real, shown = node.path, link.path
    if link and not trees.opened(link):
        children = None
    action = _action(trees, link) if link else "add"
    if not (link and link.settled and action == "modify"):
        pair = Pair(shown + node.path[len(real) :], link.left if link else None, node, link)
        above = None if link and link.path else trees.parent(node)
        yield _correspondence(trees, pair, action, above, children)
    for child in children or ():
        yield from _new_side(trees, child, real, shown)


def _removals(trees: Trees, node: Node) -> Iterator[Correspondence]:
    link, children = trees.link(node), trees.known_children(node)
    if link is None:
        parent = trees.parent(node)
        above = parent_link.right if parent and (parent_link := trees.link(parent)) else parent
        yield _correspondence(trees, Pair(node.path, node, None), "remove", above, children)
    if link is None or trees.opened(link):
        for child in children or ():
            yield from _removals(trees, child)


def _correspondence(
    trees: Trees, pair: Pair, action: str, above: Node | None, children: Sequence[Node] | None
) -> Correspondence:
    if children is not None:
        pair = replace(pair, members=_members(trees, children))
    failures = tuple(trees.failures[node] for node in pair.nodes if node in trees.failures)
    counts = None
    if pair.left and pair.right and children is not None and not pair.right.item.partial:
        counts = trees.count_files(pair.left), trees.count_files(pair.right)
    return Correspondence(pair, action, above, failures, counts)


def _members(trees: Trees, children: Sequence[Node]) -> int:
    return sum(
        _members(trees, trees.known_children(child) or ()) if child.item.kind == "folder" else 1
        for child in children
    )


def _action(trees: Trees, link: Link) -> str:
    if link.action:
        return link.action
    old, new = trees.parent(link.left), trees.parent(link.right)
    if old is None or new is None or link.left.path == link.right.path:
        return "modify"
    above = trees.link(new)
    carried = above and above.left is old and link.left.item.name == link.right.item.name
    return "modify" if carried else "move"
