"""From two snapshots and a config to a changeset. Every other workflow goes through here."""

from __future__ import annotations

import hashlib
import json
from dataclasses import replace
from functools import cached_property, partial
from typing import Literal

from binoc_vcs.changeset import paths, wire
from binoc_vcs.changeset.model import Changeset, Diagnostic, Side
from binoc_vcs.comparison import descriptors
from binoc_vcs.comparison.descriptors import DescriptorContents
from binoc_vcs.comparison.project import Project
from binoc_vcs.config.load import with_key, with_tolerance
from binoc_vcs.config.model import Config
from binoc_vcs.engine import registry
from binoc_vcs.engine.browsing import Stores
from binoc_vcs.engine.compare import Map, compare
from binoc_vcs.engine.run import Run
from binoc_vcs.engine.sidecars import Sidecars
from binoc_vcs.frozen import frozen
from binoc_vcs.git.objects import Objects
from binoc_vcs.sdk import Item, Node
from binoc_vcs.sdk.data.identity import IdentityError
from binoc_vcs.sdk.data.semantics import Borrowed, Dataset
from binoc_vcs.sdk.rules import FAMILIES, Pack
from binoc_vcs.sdk.threads import at_once
from binoc_vcs.sources import filters, sidecars
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.prepare import Scope, keep, prepare, with_dvc_data
from binoc_vcs.sources.snapshot import PathChange, Sides, Snapshot, changes, identities
from binoc_vcs.sources.stability import read_stable
from binoc_vcs.sources.whole import WholeSnapshot

PREFIX = "binoc-vcs."


@frozen
class Comparison:
    objects: Objects | None
    left: Snapshot
    right: Snapshot
    config: Config
    left_config: Config | None = None
    """Says how to parse the old side, if that has a config of its own."""
    key: tuple[str, ...] = ()
    pathspec: Pathspec = Pathspec()
    data_only: bool = False
    for_history: bool = False
    """The result is to be stored in git, so `history.values` applies and hashes are verified."""
    new_side_only: bool = False
    tolerance: float | None = None
    """A relative tolerance for every table, in place of the config's."""
    wanted: tuple[str, ...] = ()
    """Files that will be read though they did not change, so their data packages count too."""

    @classmethod
    def of(
        cls, project: Project, left: Snapshot, right: Snapshot, config: Config | None = None
    ) -> Comparison:
        """Under `config`, or else under the configs that the two revisions hold."""
        if config:
            return cls(project.objects, left, right, config, config)
        config = project.config_at(right) or project.config
        return cls(project.objects, left, right, config, project.usable_config_at(left))

    @cached_property
    def run(self) -> Run:
        config = with_key(self.config, self.key) if self.key else self.config
        new = (config if self.tolerance is None else with_tolerance(config, self.tolerance)).dataset
        old = self.left_config.dataset if self.left_config else Borrowed(**vars(new))
        rules, options = rules_of(self.config), self.config.rules.options
        before, after = self.described
        datasets: dict[Side, Dataset] = {
            "from": before.beneath(old, after),
            "to": after.beneath(new, before),
        }
        return Run(rules, datasets, options, self._values, self.new_side_only)

    @cached_property
    def described(self) -> tuple[DescriptorContents, DescriptorContents]:
        """What each side's data packages say of the files that changed."""
        left, right = self._with_dvc_data
        changed = changes(left.root, right.root, self.scope.enters)
        places = descriptors.above([*self.wanted, *(change.path for change in changed)])
        old, new = (descriptors.read(whole, places) for whole in self._wholes)
        return old, new

    @property
    def _values(self) -> Literal["auto", "always", "never"]:
        return self.config.history.values if self.for_history else "always"

    @cached_property
    def scope(self) -> Scope:
        former = (self.left_config or self.config).dataset.include or ()
        scope = Scope(self.config.dataset, self.config.history.changelog, self.pathspec, former)
        return sidecars.widened(scope, sidecars_of(self.config).names)

    @cached_property
    def sides(self) -> Sides:
        """The snapshots with data in place of pointers, and only the changes that are covered."""
        left, right = prepare(
            self.objects, self._with_dvc_data, self.scope, verify=self.for_history
        )
        if self.objects and left.root.kind == "folder":
            family = self.run.sidecars.family
            left, right = sidecars.with_unchanged((left, right), self._wholes, family)
        if self.data_only and self.config.dataset.include is None:
            return keep(left, right, self._is_data)
        return left, right

    @cached_property
    def _with_dvc_data(self) -> Sides:
        raw = self.left, self.right
        return with_dvc_data(self.objects, raw, self.scope, verify=self.for_history)

    @cached_property
    def stores(self) -> Stores:
        """Where rules find the data that did not change, or that the paths asked for leave out."""
        return {"from": self._wholes[0], "to": self._wholes[1]}

    @cached_property
    def _wholes(self) -> list[WholeSnapshot]:
        scope, sealed = replace(self.scope, pathspec=Pathspec()), self._values != "always"
        return [WholeSnapshot(self.objects, s, scope, sealed) for s in self._with_dvc_data]

    @property
    def settings(self) -> dict[str, str]:
        """What decides the changeset, beside the two snapshots."""
        left = self.left_config.fingerprint if self.left_config else "none"
        return {
            "format": wire.FORMAT,
            "config": self.config.fingerprint,
            "from-config": left,
            "scope": "data" if self.data_only else "all",
            "values": self._values,
            **({"key": json.dumps(self.key)} if self.key else {}),
            **({} if self.tolerance is None else {"tolerance": repr(self.tolerance)}),
        }

    @property
    def fingerprint(self) -> str:
        """Of a comparison of two whole git trees. Nothing needs to be read to know it."""
        facts = json.dumps([self.left.tree, self.right.tree, self.settings], sort_keys=True)
        return hashlib.sha256(facts.encode()).hexdigest()[:32]

    def changeset(self, executor: Map = map, *, identify: bool = True) -> Changeset:
        """Without `identify`, plain files are not hashed, and `extract` cannot use the result."""
        try:
            return self._changeset(executor, identify)
        except IdentityError:
            if self.new_side_only or not self.for_history:
                raise
        # A fault that lies in history cannot be repaired, and must not block its repair.
        return replace(self, new_side_only=True)._changeset(executor, identify)

    def _changeset(self, executor: Map, identify: bool) -> Changeset:
        sides = self.sides if self._values == "always" else filters.sealed(*self.sides)
        return read_stable(sides, partial(self._compare, executor, identify))

    def _compare(self, executor: Map, identify: bool, left: Snapshot, right: Snapshot) -> Changeset:
        metadata = self.settings | {"packs": self.run.rules.version}
        explain = partial(compare, self.run, left.root, right.root, executor, self.stores)
        recognise = partial(identities, left, right)
        if identify:
            # Plain files can be hashed meanwhile; git's share one reader.
            found, ids = (explain(), recognise()) if self.objects else at_once(explain, recognise)
            metadata["from"], metadata["to"] = ids
        else:
            found = explain()
        if self.pathspec != Pathspec():
            metadata["paths"] = json.dumps(self.pathspec.specs)
        elif left.tree and right.tree and all(side.complete for side in self.described):
            metadata["fingerprint"] = self.fingerprint
        found = replace(found, diagnostics=(*found.diagnostics, *self._descriptor_warnings(found)))
        return self.named(replace(found, metadata={PREFIX + k: v for k, v in metadata.items()}))

    def _descriptor_warnings(self, changeset: Changeset) -> list[Diagnostic]:
        """History tells of a broken descriptor once, at the change that broke it."""
        old, new = self.described
        known = old.warnings if self.for_history else ()
        return [warning for warning in new.warnings if changeset.changed and warning not in known]

    def named(self, changeset: Changeset) -> Changeset:
        """Put this comparison's names and commits on a changeset of the same trees."""
        commits = {"from-commit": self.left.commit, "to-commit": self.right.commit}
        return replace(
            changeset,
            from_snapshot=paths.printable(self.left.name),
            to_snapshot=paths.printable(self.right.name),
            metadata={**changeset.metadata, **{PREFIX + k: v for k, v in commits.items() if v}},
        )

    def _is_data(self, change: PathChange) -> bool:
        items: dict[Side, Item | None] = {"to": change.right, "from": change.left}
        nodes = (
            Node(item, side, paths.of(change.path), item.external)
            for side, item in items.items()
            if item
        )
        return any(node.item.kind == "folder" or self.run.holds_data(node) for node in nodes)


def rules_of(config: Config) -> Pack:
    order = {family: getattr(config.rules, family) for family in FAMILIES}
    return registry.arrange(registry.installed(), order, config.rules.disable)


def sidecars_of(config: Config) -> Sidecars:
    return Sidecars(rule.descriptor for rule in rules_of(config).parse)
