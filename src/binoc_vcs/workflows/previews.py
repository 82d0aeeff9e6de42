"""Give a report the data behind its changesets, and the facts of their repository."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Changeset
from binoc_vcs.comparison import recorded
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.engine.preview import preview
from binoc_vcs.engine.reopening import Reopened
from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.git import revisions
from binoc_vcs.git.repository import Repository
from binoc_vcs.history import store, values
from binoc_vcs.sdk.data.identity import IdentityError
from binoc_vcs.sdk.previews import Extraction, NoPreview, Preview, Request, Revision
from binoc_vcs.sources import filters
from binoc_vcs.sources.stability import require_stable

_SIDES = "from", "to"
_TREE = re.compile("git:([0-9a-f]{40,64})")
_ID_DIGITS = 12
_SAVED = "changeset.json"


@frozen
class Compared:
    """The origin of changesets that were just made, each with its comparison."""

    changesets: Sequence[Changeset]
    comparisons: Sequence[Comparison]
    config: Path | None = None

    @property
    def repository(self) -> str:
        return _name(self._repository)

    def revision(self, commit: str) -> Revision | None:
        return _revision(self._repository, commit)

    def extraction(self, changeset: Changeset) -> Extraction:
        made, facts = self._comparison(changeset), recorded.facts(changeset)
        config = ["--config", str(self.config)] if self.config else []
        left, right = (_short(side.commit) or side.tree for side in (made.left, made.right))
        if left and right:
            return Extraction(f"{left}..{right}", [*config, *_options(facts)])
        sides = [made.left.name, made.right.name]
        if not made.objects:
            sides = ["--no-index", *sides]
        elif made.right.live or made.right.name == "staged":
            sides = [*["--staged"] * (not made.right.live), left or made.left.name]
        limits = made.pathspec.specs
        command = ["git", "binoc-diff", *sides, *config, *_options(facts), "-q", "-o", _SAVED]
        return Extraction(_SAVED, config, [*command, *["--"] * bool(limits), *limits])

    def previews(self, changeset: Changeset, requests: Sequence[Request]) -> Sequence[Preview]:
        return _previews(self._comparison(changeset), requests)

    def _comparison(self, changeset: Changeset) -> Comparison:
        pairs = zip(self.changesets, self.comparisons, strict=True)
        return next(made for found, made in pairs if found is changeset)

    @property
    def _repository(self) -> Repository | None:
        objects = self.comparisons[0].objects
        return objects.repository if objects else None


@frozen
class StoredOrigin:
    """The origin of changesets from notes, history or files. `history.values` applies.

    Only git trees are opened again: a changeset file may come from anyone, so the paths that it
    names are never read.
    """

    start: Path | None = None
    """A folder of the repository, if that is not the current one."""
    fetch: bool = False

    @property
    def repository(self) -> str:
        return _name(self._project.repository if self._project else None)

    def revision(self, commit: str) -> Revision | None:
        return _revision(self._project.repository if self._project else None, commit)

    def extraction(self, changeset: Changeset) -> Extraction:
        facts = recorded.facts(changeset)
        if not (trees := _trees(facts)):
            return Extraction()
        left, right = (_short(facts.get(f"{side}-commit")) or trees[side] for side in _SIDES)
        return Extraction(f"{left}..{right}", list(_options(facts)))

    def previews(self, changeset: Changeset, requests: Sequence[Request]) -> Sequence[Preview]:
        try:
            if comparison := self._comparison(changeset):
                return _previews(comparison, requests)
        except recorded.OutdatedError:
            return [NoPreview.DIFFERS] * len(requests)
        except BinocError:
            pass
        return [NoPreview.NOT_AT_HAND] * len(requests)

    def _comparison(self, changeset: Changeset) -> Comparison | None:
        facts = recorded.facts(changeset)
        if not (self._project and _trees(facts)):
            return None
        left, right = (recorded.snapshot(self._project, side, side, facts) for side in _SIDES)
        made = recorded.with_options(store.comparison(self._project, left, right), facts)
        # A changeset that withholds values stays as discreet, whatever the config says today.
        return replace(made, config=values.at_most(made.config, facts.get("values", "never")))

    @cached_property
    def _project(self) -> Project | None:
        with suppress(BinocError):
            return Project.find(self.start, fetch=self.fetch)
        return None


@frozen
class Held(StoredOrigin):
    """The origin of changesets that a program holds. Their snapshots open as for `extract`."""

    config: Path | None = None

    def _comparison(self, changeset: Changeset) -> Comparison | None:
        facts = recorded.facts(changeset)
        of_a_diff = (facts.get("scope"), facts.get("values")) == ("all", "always")
        if of_a_diff and all(side in facts for side in _SIDES):
            return recorded.reopened(changeset, self.start, config=self.config)
        return super()._comparison(changeset)


def _previews(comparison: Comparison, requests: Sequence[Request]) -> Sequence[Preview]:
    run = comparison.run
    if run.values == "never":
        return [NoPreview.WITHHELD] * len(requests)
    left, right = comparison.sides if run.values == "always" else filters.sealed(*comparison.sides)
    snapshots = Reopened(run, left.root, right.root, comparison.stores)
    try:
        found = [preview(snapshots, node, allowance) for node, allowance in requests]
    except IdentityError:  # history was then compared without judging the old side's keys
        if comparison.new_side_only:
            raise
        return _previews(replace(comparison, new_side_only=True), requests)
    try:
        require_stable(comparison.sides)
    except BinocError:
        return [NoPreview.DIFFERS] * len(requests)
    return found


def _trees(facts: Mapping[str, str]) -> dict[str, str]:
    """The recorded git tree of each side, if both have one."""
    found = {side: tree[1] for side in _SIDES if (tree := _TREE.fullmatch(facts.get(side, "")))}
    return found if len(found) == len(_SIDES) else {}


def _short(commit: str | None) -> str | None:
    """Trees are not abbreviated, as git knows the empty one only by its whole id."""
    return commit and commit[:_ID_DIGITS]


def _options(facts: Mapping[str, str]) -> Iterator[str]:
    with suppress(BinocError):
        key, tolerance, _ = recorded.options(facts)
        yield from ("--key", ",".join(key)) if key else ()
        yield from () if tolerance is None else ("--tolerance", repr(tolerance))


def _name(repository: Repository | None) -> str:
    """The name of the folder. A remote's address is not used, as it may hold a password."""
    if repository is None:
        return ""
    folder = repository.common_dir
    name = folder.parent.name if folder.name == ".git" else folder.name.removesuffix(".git")
    return paths.printable(name)


def _revision(repository: Repository | None, commit: str) -> Revision | None:
    if not (repository and (oid := revisions.find(repository, commit))):
        return None
    [found] = revisions.log(repository, "-1", oid)
    return Revision(found.date, found.author, found.subject)
