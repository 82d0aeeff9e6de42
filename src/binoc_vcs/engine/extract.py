"""Get the changed data behind one node of a changeset."""

from collections.abc import Iterator, Sequence

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.changeset.paths import contains
from binoc_vcs.engine import registry
from binoc_vcs.engine.browsing import Stores
from binoc_vcs.engine.compare import explain_all
from binoc_vcs.engine.explain import Account
from binoc_vcs.engine.projection import project
from binoc_vcs.engine.reopening import Reopened
from binoc_vcs.engine.run import RuleError, Run, contained
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk import words
from binoc_vcs.sdk.items import Item
from binoc_vcs.sdk.rules import Extractor, RunCompaction
from binoc_vcs.sdk.values import Explanation, Pair


def explain_only(
    run: Run, left: Item, right: Item, wanted: Sequence[str], stores: Stores | None = None
) -> DiffNode:
    """Pair all items, and compare the content of only those at or under the wanted paths.

    The other nodes of the result say no more than what came, went or moved. No claims are made.
    """
    every = Reopened(run, left, right, stores).correspondences
    chosen = {c: None for c in every if any(contains(path, c.pair.path) for path in wanted)}
    sets = {c.pair.set.node for c in chosen if c.pair.set}
    chosen |= {c: None for c in every if c.pair.node in sets}
    unexplained = {c: Account(Explanation("file")) for c in every if c not in chosen}
    return project(run, unexplained | explain_all(run, list(chosen))[0])


def needs_claims(run: Run, aspect: str) -> bool:
    """Whether an aspect is offered by a rule that acts only once every node is explained."""
    claiming = (rule for rule in run.rules.compact if isinstance(rule, RunCompaction))
    return any(aspect in rule.descriptor.aspects for rule in claiming)


def extract(
    run: Run, left: Item, right: Item, node: DiffNode, aspect: str, stores: Stores | None = None
) -> Iterator[bytes | Sequence[str | None]]:
    """Ask the last rule that touched the node and offers the aspect, then any other writer."""
    try:
        pair = Reopened(run, left, right, stores).pair(node)
        rules = _extractors(run, node, pair)
        for rule in rules:
            if aspect in rule.descriptor.aspects:
                with contained(rule.descriptor.name, "extract"):
                    if (extracted := rule.extract(pair, aspect, run)) is not None:
                        yield from extracted
                        return
        offered = {
            other: None
            for rule in rules
            for other in rule.descriptor.aspects
            if other != aspect and _offers(rule, run, pair, other)
        }
    except RuleError as error:
        raise BinocError(f"{node.path}: {error.diagnostic.message}") from error
    choices = f"It has {words.series(offered, 20)}." if offered else "Name a file inside it."
    raise BinocError(f"{node.path} has no aspect '{aspect}'. {choices}")


def _offers(rule: Extractor, run: Run, pair: Pair, aspect: str) -> bool:
    with contained(rule.descriptor.name, "extract"):
        return rule.extract(pair, aspect, run) is not None


def _extractors(run: Run, node: DiffNode, pair: Pair) -> list[Extractor]:
    known = registry.by_name(run.rules)
    touched = [name for name in (*reversed(node.transformed_by), node.comparator) if name]
    for name in touched:
        if name not in known:
            raise BinocError(
                f"{node.path} was explained by the rule {name}, which is not installed or is "
                "disabled. Install its pack to extract from it."
            )
    writers = [
        w.descriptor.name for w in run.rules.write if _applies(w.descriptor.formats, run, pair)
    ]
    rules = (known[name] for name in dict.fromkeys([*touched, *writers]))
    return [rule for rule in rules if isinstance(rule, Extractor)]


def _applies(formats: Sequence[str], run: Run, pair: Pair) -> bool:
    try:
        return all(run.artifact(node, format) for format in formats for node in pair.nodes)
    except RuleError:
        return False
