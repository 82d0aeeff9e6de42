"""Turn explained correspondences into the changeset's tree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import NO_CHANGE, Block, DiffNode, Example, Side, Source, has_error
from binoc_vcs.changeset.statements import FACTS_BLOCK
from binoc_vcs.engine.explain import Account
from binoc_vcs.engine.pairing import Correspondence
from binoc_vcs.engine.run import RuleError, Run, contained
from binoc_vcs.sdk import words
from binoc_vcs.sdk.values import FACTS, Edit, Node, Pair

_ORIGINS = {"move": "Moved from", "copy": "Copied from"}


def project(run: Run, accounts: Mapping[Correspondence, Account]) -> DiffNode:
    held: dict[Node | None, list[Correspondence]] = defaultdict(list)
    for correspondence in accounts:
        held[correspondence.above].append(correspondence)

    counts = {c.pair.left.path: c.file_counts for c in accounts if c.pair.left and c.file_counts}
    owners = {
        (n.side, n.path): c.pair.path for c in accounts for n in c.pair.nodes if n.item.sidecars
    }

    def build(correspondence: Correspondence) -> DiffNode | None:
        inner = held[correspondence.pair.node]
        node = _node(
            correspondence, accounts[correspondence], _ordered(filter(None, map(build, inner)))
        )
        # A folder that only lost files to another has no node on which to count them.
        left = (c.pair.left.path for c in inner if c.action == "move" and c.pair.left)
        sources = {
            path: _changed(counts.get(path)) for path in sorted(set(map(paths.parent, left)))
        }
        if node and (known := {path: files for path, files in sources.items() if files}):
            node = replace(node, details={**node.details, "files_at_source": known})
        if node and (owner := _owner(correspondence.pair, owners)):
            node = replace(node, details={**node.details, "set": owner})
        return node and _annotated(run, node)

    tops = list(filter(None, map(build, held[None])))
    root = next((node for node in tops if not node.path), DiffNode("modify", "directory", ""))
    for node in tops:
        if node.path:
            root = _graft(root, node)
    return root if tops else NO_CHANGE


def _node(
    correspondence: Correspondence, account: Account, children: tuple[DiffNode, ...]
) -> DiffNode | None:
    pair, action, explanation = correspondence.pair, correspondence.action, account.explanation
    edits = explanation.edits or (() if children else explanation.otherwise)
    if not pair.link and pair.node.item.kind == "folder" and pair.members is not None:
        # A folder is no news of its own: it comes and goes with its files.
        if not children:
            return None
        if not any(child.action == action for child in children):
            edits = ()
    if action == "modify" and not (edits or children or has_error(explanation.diagnostics)):
        return None
    summary, details = _summary(edits), dict(explanation.details)
    if pair.files:
        details["gathered"] = True
    if pair.set:
        details["set"] = pair.set.path
    if files := _changed(correspondence.file_counts):
        details["files"] = files
    if any(edit.claimed for edit in edits):
        details["unclaimed"] = _summary(edit for edit in edits if not edit.claimed)
    if not summary and pair.left and action in _ORIGINS:
        summary = f"{_ORIGINS[action]} {pair.left.path}"
    if edits:
        details["edits"] = [{"params": dict(edit.params), "verb": edit.verb} for edit in edits]
    if len(edits) > 1 or any(edit.claimed or not edit.headline for edit in edits):
        details["sentences"] = list(map(_sentence, edits))
    facts = [Example(after=words.sentence(edit.summary)) for edit in edits if not edit.headline]
    blocks = [Block(FACTS_BLOCK, FACTS, "", len(facts), tuple(facts))] if facts else []
    link_tags = pair.link.tags if pair.link else frozenset()
    return DiffNode(
        action,
        explanation.item_type,
        pair.path,
        _sources(correspondence) if summary else (),
        summary,
        explanation.tags.union(link_tags, *(edit.tags for edit in edits)),
        children,
        details,
        detail_blocks=(*blocks, *explanation.blocks),
        diagnostics=tuple(replace(d, location=pair.path) for d in explanation.diagnostics),
        comparator=account.comparator,
        transformed_by=account.transformed_by,
    )


def _changed(counts: tuple[int, int] | None) -> dict[str, int] | None:
    return {"before": counts[0], "after": counts[1]} if counts and counts[0] != counts[1] else None


def _owner(pair: Pair, owners: Mapping[tuple[Side, str], str]) -> str | None:
    """For a sidecar, the path of the node that tells what happened to it and to its file."""
    if not all(node.item.belongs_to for node in pair.nodes):
        return None
    node = pair.node
    own, other = map(paths.printable, (node.item.name, node.item.belongs_to or ""))
    return owners.get((node.side, node.path.removesuffix(own) + other))


def _summary(edits: Iterable[Edit]) -> str:
    return words.sentence("; ".join(edit.summary for edit in edits if edit.headline))


def _sentence(edit: Edit) -> dict[str, object]:
    """What `changeset.statements` reads. A field that has its usual value is left out."""
    sentence: dict[str, object] = {"text": edit.summary}
    if edit.tags:
        sentence["tags"] = sorted(edit.tags)
    if not edit.headline:
        sentence["headline"] = False
    if edit.claimed:
        sentence["claimed"] = True
    return sentence


def _sources(correspondence: Correspondence) -> tuple[Source, ...]:
    pair, link = correspondence.pair, correspondence.pair.link
    nodes = [link.left, *link.merged] if link else []
    if not link or pair.path != pair.node.path:
        nodes.append(pair.node)
    evidence = link.evidence if link else None
    return tuple(Source(node.path, node.side, evidence, correspondence.action) for node in nodes)


def _annotated(run: Run, node: DiffNode) -> DiffNode:
    for rule in run.rules.annotate:
        try:
            with contained(rule.descriptor.name, "annotate"):
                if hints := rule.annotate(node):
                    node = replace(
                        node,
                        action=hints.action or node.action,
                        item_type=hints.item_type or node.item_type,
                        tags=node.tags | hints.tags,
                    )
        except RuleError as error:
            diagnostic = replace(error.diagnostic, location=node.path)
            node = replace(node, diagnostics=(*node.diagnostics, diagnostic))
    return node


def _graft(tree: DiffNode, node: DiffNode) -> DiffNode:
    """Put a node that has a path of its own choosing beneath folders that lead to it."""
    step = node.path
    while paths.parent(step) != tree.path:
        step = paths.parent(step)
    others: Sequence[DiffNode] = tree.children
    if step != node.path:
        folder = next((c for c in others if c.path == step), DiffNode("modify", "directory", step))
        others, node = [c for c in others if c is not folder], _graft(folder, node)
    return replace(tree, children=_ordered([*others, node]))


def _ordered(nodes: Iterable[DiffNode]) -> tuple[DiffNode, ...]:
    return tuple(sorted(nodes, key=lambda node: (node.path, node.action != "remove")))
