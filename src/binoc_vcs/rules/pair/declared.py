"""Pairs that the config declares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from string import Template

from binoc_vcs.rules.pair import exact
from binoc_vcs.sdk import Descriptor, Link, Node, View, words
from binoc_vcs.sdk.data.identity import Census, judge
from binoc_vcs.sdk.data.semantics import Declaration
from binoc_vcs.sdk.sameness import unchanged

PATH_CHANGE = "binoc.path-change"
Groups = Mapping[str, str | None]


class Declared:
    descriptor = Descriptor(name="binoc.pair.declared", emits=("binoc.pair.declared",))

    def pair(self, view: View) -> Iterator[Link]:
        rules = view.dataset().files.correspondences
        if view.turn or not rules:
            return
        nodes = list(_differing(view, view.root("from"), view.root("to")))
        for rule in rules:
            yield from self._apply(rule, [node for node in nodes if not view.link(node)], view)

    def _apply(self, rule: Declaration, nodes: list[Node], view: View) -> Iterator[Link]:
        members: dict[str | None, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
        groups: dict[Node, Groups] = {}
        for node in nodes:
            selector = rule.left if node.side == "from" else rule.right
            parent, found = view.parent(node), selector.match(node.path)
            # What lies inside a selected container belongs to it, though its path matches too.
            if found is None or (
                parent and parent.path and selector.match(parent.path) is not None
            ):
                continue
            groups[node] = found
            members[_fill(rule.key, found)][node.side == "to"].append(node)
        blank = members.pop(None, ([], []))
        _report_faults(rule, members, blank, view)
        for old, new in members.values():
            if len(old) == len(new) == 1:
                yield self._link(rule, old[0], new[0], {**groups[old[0]], **groups[new[0]]})

    def _link(self, rule: Declaration, old: Node, new: Node, groups: Groups) -> Link:
        link = exact.link(old, new, self.descriptor.name)
        reported = rule.report_path_change and old.path != new.path
        path = rule.logical_path and _fill(rule.logical_path, groups)
        tags = words.tags("declared-correspondence")
        return replace(
            link,
            action="modify",
            settled=link.settled and not reported,
            path=path and "/".join(filter(None, path.split("/"))),
            tags=tags | {PATH_CHANGE} if reported else tags,
        )


def _differing(view: View, old: Node | None, new: Node | None) -> Iterator[Node]:
    """A key must be unique among all candidates, so this looks ahead of the other rules."""
    sides = [
        {child.item.name: child for child in view.children(n) or ()} if n else {}
        for n in (old, new)
    ]
    for name in sorted(sides[0].keys() | sides[1].keys()):
        a, b = sides[0].get(name), sides[1].get(name)
        if not (a and b and unchanged(a.item, b.item)):
            yield from filter(None, (a, b))
            yield from _differing(view, a, b)


def _fill(template: str, groups: Groups) -> str | None:
    """None if any part is blank."""
    try:
        return Template(template).substitute({k: v for k, v in groups.items() if v and v.strip()})
    except KeyError:
        return None
    except ValueError:  # a lone dollar sign is itself
        return Template(template).safe_substitute(groups)


def _report_faults(
    rule: Declaration,
    members: Mapping[str | None, tuple[list[Node], list[Node]]],
    blank: tuple[list[Node], list[Node]],
    view: View,
) -> None:
    def report(census: Census, nodes: list[Node]) -> None:
        tags, diagnostics = judge(
            census,
            rule,
            member="file",
            key=f"the key of the correspondence '{rule.name}'",
            where=words.series(node.path for node in nodes),
            new_side_only=view.new_side_only,
        )
        for diagnostic in diagnostics:
            view.report(diagnostic, nodes, tags)

    report(Census((len(blank[0]), len(blank[1])), (0, 0), False), [*blank[0], *blank[1]])
    for key, (old, new) in members.items():
        repeated = int(len(old) > 1), int(len(new) > 1)
        report(Census((0, 0), repeated, bool(old and new), words.quote(key or "")), [*old, *new])
