"""One run's rules and settings, and dispatch to expanders and parsers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

from binoc_vcs.changeset.model import Diagnostic, Side
from binoc_vcs.engine.sidecars import Sidecars
from binoc_vcs.errors import stops_the_run
from binoc_vcs.sdk.items import (
    DamagedError,
    Item,
    OverCapacityError,
    TooLargeError,
    UnavailableError,
    UnreadableError,
    UnsupportedError,
    listing,
)
from binoc_vcs.sdk.rules import Descriptor, Pack, Rule
from binoc_vcs.sdk.values import Artifact, Node, Pair

_T = TypeVar("_T")
_REASONS = {DamagedError: "damaged", UnsupportedError: "unsupported", TooLargeError: "too large"}
_VERSIONS = {"from": "the old version", "to": "the new version", None: "it"}


@dataclass(eq=False)
class RuleError(Exception):
    """A rule could not handle one item. The run goes on."""

    diagnostic: Diagnostic
    cause: str
    side: Side | None
    reason: str | None = None
    """Why the item is unreadable, if the rule knew: "damaged", "unsupported" or "too large"."""
    over_capacity: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return RuleError, (self.diagnostic, self.cause, self.side, self.reason, self.over_capacity)

    @property
    def unavailable(self) -> bool:
        return self.diagnostic.code == "binoc.content_unavailable"


@contextmanager
def contained(
    name: str, family: str, side: Side | None = None, *, nodes: Sequence[Node] = ()
) -> Iterator[None]:
    """Turn whatever a rule raises into a `RuleError`, unless it concerns the whole run.

    A rule that reads several `nodes` has no one `side`. The error then tells which one failed.
    """
    try:
        yield
    except Exception as error:
        if isinstance(error, RuleError) or stops_the_run(error):
            raise
        code = f"binoc.rule.{family}_failed"
        reason = next((said for kind, said in _REASONS.items() if isinstance(error, kind)), None)
        if isinstance(error, UnavailableError):
            code, message = "binoc.content_unavailable", str(error)
        elif isinstance(error, UnreadableError):
            at_fault = (node.side for node in nodes if node.item is error.item or len(nodes) == 1)
            side = next(at_fault, side)
            message = could_not_read(_VERSIONS[side], reason, str(error))
        elif isinstance(error, OSError) and error.strerror:
            message = could_not_read(_VERSIONS[side], None, error.strerror)
        else:
            message = f"The rule {name} failed: {type(error).__name__}: {error}"
        diagnostic, vast = Diagnostic("error", code, message), isinstance(error, OverCapacityError)
        raise RuleError(diagnostic, str(error), side, reason, vast) from error


def could_not_read(version: str, reason: str | None, cause: str) -> str:
    # Few readers can tell a damaged file from a sound one of another format.
    said = "damaged or misnamed" if reason == "damaged" else reason
    return f"Could not read {version}{f' ({said})' if said else ''}: {cause}"


def checked(result: object, kind: type[_T]) -> _T:
    """Called within `contained`, so that a plugin's wrong answer is laid at its own door."""
    if not isinstance(result, kind):
        raise TypeError(f"it gave a {type(result).__name__} where a {kind.__name__} belongs")
    return result


@dataclass
class Run:
    """Implements `Context`. It pickles, so a task can carry it to another process."""

    rules: Pack
    datasets: Mapping[Side, Any] = field(default_factory=dict)
    rule_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    values: Literal["always", "auto", "never"] = "always"
    new_side_only: bool = False

    @cached_property
    def sidecars(self) -> Sidecars:
        return Sidecars(rule.descriptor for rule in self.rules.parse)

    def dataset(self, side: Side = "to") -> Any:
        return self.datasets.get(side)

    def options(self, rule: str) -> Mapping[str, Any]:
        return self.rule_options.get(rule, {})

    def shows_values(self, pair: Pair) -> bool:
        if self.values == "auto":
            return not any(node.external for node in pair.nodes)
        return self.values == "always"

    def artifact(self, node: Node, format: str) -> Artifact | None:
        cache: dict[object, Artifact | RuleError | None] = node.item.cache
        key = (node.side, node.path, format)
        if key not in cache:
            try:
                cache[key] = self._parse(node, format)
            except RuleError as error:
                cache[key] = replace(error)  # without the traceback, which holds what was read
        found = cache[key]
        if isinstance(found, RuleError):
            raise replace(found)
        return found

    def expand(self, node: Node) -> Sequence[Item] | None:
        if node.item.kind == "folder":
            with contained("folders", "expand", node.side):
                return self.sidecars.attach(list(listing(node.item).values()))
        for rule in self.rules.expand:
            if _selects(rule, node):
                with contained(rule.descriptor.name, "expand", node.side):
                    if (children := rule.expand(node, self)) is not None:
                        return self.sidecars.attach([checked(c, Item) for c in children])
        for parser in self.rules.parse:
            opens = parser.descriptor.opens and _selects(parser, node)
            if opens and (artifact := self.artifact(node, parser.descriptor.formats[0])):
                return artifact.parts
        return None

    def may_open(self, node: Node) -> bool:
        """Whether a file's name suggests that it has children."""
        openers = (*self.rules.expand, *(p for p in self.rules.parse if p.descriptor.opens))
        return any(_selects(rule, node) for rule in openers)

    def holds_data(self, node: Node) -> bool:
        """Whether a file is a data file. Parses it only if its name does not tell."""
        selecting: list[Descriptor] = [
            rule.descriptor
            for rule in (*self.rules.expand, *self.rules.parse)
            if _selects(rule, node)
        ]
        if node.external or any(descriptor.data for descriptor in selecting):
            return True
        if self.sidecars.is_sidecar(node.item.name):
            return True
        try:
            formats = dict.fromkeys(f for descriptor in selecting for f in descriptor.formats)
            return any((found := self.artifact(node, f)) and found.data for f in formats)
        except RuleError as error:
            return error.unavailable

    def _parse(self, node: Node, format: str) -> Artifact | None:
        for rule in self.rules.parse:
            if format in rule.descriptor.formats and _selects(rule, node):
                with contained(rule.descriptor.name, "parse", node.side):
                    artifact = rule.parse(node, self)
                    if artifact and checked(artifact, Artifact).format == format:
                        return artifact
        return None


def _selects(rule: Rule, node: Node) -> bool:
    d = rule.descriptor
    return node.item.kind in d.kinds and node.item.name.lower().endswith(d.suffixes or "")
