"""Decide whether the trailers in a range of commits accept a fault of its net change.

A trailer covers what its own commit did. So history is cut at the commits that carry it, and
the stretches between them must pass without it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from binoc_vcs.changeset.tags import UNREADABLE
from binoc_vcs.comparison.project import Project
from binoc_vcs.frozen import frozen
from binoc_vcs.gate import names
from binoc_vcs.gate.findings import Finding
from binoc_vcs.git import revisions
from binoc_vcs.history.steps import nothing
from binoc_vcs.sources import git
from binoc_vcs.sources.snapshot import Snapshot

Inspect = Callable[[Snapshot, Snapshot, Sequence[str]], Sequence[Finding]]
"""Gives the findings between two snapshots, in some files and folders."""
_PENDING = "pending"
"""Stands in for the id of the commit that the index or the working tree would become."""


@frozen
class Cover:
    """What the trailers that name a fault amount to."""

    accepted_by: Sequence[str] = ()
    """The commits that made the fault and accept it. Empty if the fault stands."""
    remark: str = ""
    """Why a trailer that names the fault does not cover it."""


@frozen
class _Commit:
    oid: str
    parents: Sequence[str]
    accepts: frozenset[str]


class Trailers:
    """Those of the commits between two snapshots, and of the `message` of one to be made."""

    def __init__(
        self, project: Project, left: Snapshot, right: Snapshot, message: str, inspect: Inspect
    ) -> None:
        self.project = project
        self.left, self.right = left, right
        self.message = message
        self.inspect = inspect

    def cover(self, fault: Finding) -> Cover:
        carriers = [oid for oid, commit in self.commits.items() if fault.name in commit.accepts]
        if not carriers:
            return Cover()
        audit = _Audit(self, fault)
        audit.run(next(iter(self.commits)))
        trailer = f"The trailer of {_called(carriers[0])}"
        if audit.unchecked:
            return Cover(remark=f"{trailer} could not be verified. {audit.unchecked[0].statement}")
        together = replace(fault, amount=sum(finding.amount for finding in audit.others))
        if not audit.accepting or any(finding.excessive for finding in (together, *audit.others)):
            return Cover(remark=f"{trailer} covers only what that commit did")
        return Cover([_called(oid) for oid in audit.accepting])

    @cached_property
    def commits(self) -> Mapping[str, _Commit]:
        """By id, with the tip first."""
        repository, found = self.project.repository, {}
        tips = [self.right.commit] if self.right.commit else []
        if not (self.right.tree or self.right.part_of):
            tips = revisions.next_parents(repository)
            accepts = names.in_message(self.message, "the message")
            found[_PENDING] = _Commit(_PENDING, tips, accepts)
        if tips and (self.left.commit or self.left.tree == repository.empty_tree):
            selection = [*tips, *([f"^{self.left.commit}"] if self.left.commit else [])]
            cut = revisions.shallow_boundary(repository)  # what these commits did is unknown
            for oid, parents, message in revisions.messages(repository, *selection):
                accepts = frozenset() if oid in cut else names.in_message(message, _called(oid))
                found[oid] = _Commit(oid, parents, accepts)
        return found

    def snapshot(self, oid: str | None) -> Snapshot:
        if oid is None:
            return nothing(self.project)
        return self.right if oid == _PENDING else git.revision(self.project.objects, oid)

    def ancestors(self, tips: Iterable[str]) -> set[str]:
        """Some commits and all that they build on, within the range."""
        found, waiting = set[str](), list(tips)
        while waiting:
            if (oid := waiting.pop()) in self.commits and oid not in found:
                found.add(oid)
                waiting += self.commits[oid].parents
        return found

    def merge_base(self, first: str, second: str) -> str | None:
        return self.project.repository.ask("merge-base", first, second)


@dataclass
class _Audit:
    """Divides one fault between the commits that accept it and all the others."""

    history: Trailers
    fault: Finding
    accepting: list[str] = field(default_factory=list)
    others: list[Finding] = field(default_factory=list)
    unchecked: list[Finding] = field(default_factory=list)

    def run(self, tip: str) -> None:
        history, start = self.history, self.history.left.commit
        self._follow(tip, set(history.commits))
        newest = history.commits[tip].parents[:1] if tip == _PENDING else [tip]
        if start and newest and (fork := history.merge_base(start, newest[0])) != start:
            self.others += self._between(start, fork)  # what only the old side has is lost too

    def _follow(self, tip: str, branch: set[str]) -> None:
        """Go along the first parents of a branch, from its start."""
        stretch: list[_Commit] = []
        for commit in reversed(list(self._first_parents(tip, branch))):
            merged = commit.parents[1:]
            brought = self._brought_by(commit)
            accepts_within = any(self._accepts(oid) for oid in brought)
            # A merge from outside the branch brings changes that are not the branch's doing.
            if not (self._accepts(commit.oid) or accepts_within or set(merged) - branch):
                stretch.append(commit)
                continue
            self._add_stretch(stretch)
            stretch = []
            if not self._accepts(commit.oid):
                for parent in merged:
                    self._follow(parent, brought)
                self._add_merge(commit)
            elif self._between(_parent(commit), commit.oid):
                self.accepting.append(commit.oid)
        self._add_stretch(stretch)

    def _add_stretch(self, stretch: Sequence[_Commit]) -> None:
        """After an accepted fault, a stretch may repair it and then make it again."""
        if not stretch:
            return
        end = stretch[-1].oid
        whole = self._between(_parent(stretch[0]), end)
        later = (
            finding
            for commit in (stretch[1:] if self.accepting else ())
            for finding in self._between(_parent(commit), end, optional=True)
            if finding.excessive
        )
        again = None if any(finding.excessive for finding in whole) else next(later, None)
        self.others += [again] if again else whole

    def _add_merge(self, merge: _Commit) -> None:
        """Count what a merge did beyond what it brought, such as leaving markers in."""
        first, *merged = merge.parents
        for finding in self._between(first, merge.oid):
            sides = (self._between(self.history.merge_base(first, tip), tip) for tip in merged)
            brought = sum(theirs.amount for side in sides for theirs in side)
            self.others.append(replace(finding, amount=max(0, finding.amount - brought)))

    def _between(
        self, old: str | None, new: str | None, *, optional: bool = False
    ) -> list[Finding]:
        """The findings of the fault's kind, even those within their limit."""
        history, fault = self.history, self.fault
        found = history.inspect(history.snapshot(old), history.snapshot(new), fault.places)
        related = [finding for finding in found if finding.is_about(fault) or not finding.name]
        if not (optional or fault.unchecked):
            blinding = ("", UNREADABLE) if fault.limit else ("",)
            self.unchecked += [f for f in related if f.unchecked or f.name in blinding]
        return [f for f in related if (f.name, f.unchecked) == (fault.name, fault.unchecked)]

    def _accepts(self, oid: str) -> bool:
        return self.fault.name in self.history.commits[oid].accepts

    def _brought_by(self, commit: _Commit) -> set[str]:
        merged = self.history.ancestors(commit.parents[1:])
        return merged and merged - self.history.ancestors(commit.parents[:1])

    def _first_parents(self, oid: str | None, branch: set[str]) -> Iterator[_Commit]:
        while oid and oid in branch:
            yield self.history.commits[oid]
            oid = _parent(self.history.commits[oid])


def _parent(commit: _Commit) -> str | None:
    return next(iter(commit.parents), None)


def _called(oid: str) -> str:
    return "this commit" if oid == _PENDING else oid[:7]
