"""The files that changed and of which no section tells, since they are not taken for data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Changeset
from binoc_vcs.comparison.project import Project
from binoc_vcs.git.repository import decode, encode
from binoc_vcs.history.steps import Step
from binoc_vcs.sdk import Section, words
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import is_hidden

_PAIR_OF_TREES = re.compile(r"[0-9a-f]{40,64} [0-9a-f]{40,64}\n")
_POINTERS = re.compile(r"\.dvc$|(^|/)dvc\.(lock|yaml)$")
"""These stand for data, which is told under its own name."""
_NAMED = 4
_EVERYTHING = Pathspec()


def notice(
    project: Project,
    steps: Sequence[Step],
    sections: Sequence[Section],
    pathspec: Pathspec = _EVERYTHING,
) -> str:
    """A sentence that counts them, or nothing if there are none. Hidden files do not count."""
    both = zip(steps, sections, strict=True)
    compared = {step: s.changeset for step, s in both if step.left and not s.notice}
    files = {
        file
        for changeset, changed in zip(
            compared.values(), _changed(project, [*compared]), strict=True
        )
        for file in _untold(changeset, changed)
        if not (is_hidden(file) or _POINTERS.search(file)) and pathspec.selects(file)
    } - {project.config.history.changelog}
    if not files:
        return ""
    subject = words.count(len(files), "changed file is", "changed files are")
    return f"{subject} out of scope: {_kinds(sorted(files))}. dataset.include says what is covered."


def _changed(project: Project, steps: Sequence[Step]) -> list[list[str]]:
    """The paths that differ in each step. One git process answers for all."""
    if not steps:
        return []
    pairs = "".join(f"{step.left.tree} {step.right.tree}\n" for step in steps if step.left)
    options = "--stdin", "-r", "-z", "--name-only", "--no-renames"
    listing = decode(project.repository.run("diff-tree", *options, stdin=encode(pairs)))
    return [names.split("\0")[:-1] for names in _PAIR_OF_TREES.split(listing)[1:]]


def _untold(changeset: Changeset, files: Sequence[str]) -> Iterator[str]:
    told, folders = set(), set()
    for node in changeset.root.walk():
        places = {paths.outermost(p) for p in (node.path, *(s.path for s in node.sources))}
        told |= places
        if node.item_type == "directory" and node.action in ("move", "copy"):
            folders |= places  # what went with it unchanged has no node
    for file in files:
        if paths.of(file) not in told and folders.isdisjoint(paths.ancestors(paths.of(file))):
            yield file


def _kinds(files: Sequence[str]) -> str:
    """A few by name, and more by their most common suffixes."""
    if len(files) <= _NAMED:
        return words.series(words.visible(paths.printable(file)) for file in files)
    suffixes = Counter(PurePosixPath(paths.printable(file)).suffix for file in files)
    common = [(suffix, n) for suffix, n in suffixes.most_common() if suffix][:_NAMED]
    counts = [f"{number:,} {words.visible(suffix)}" for suffix, number in common]
    others = len(files) - sum(number for _, number in common)
    return words.series([*counts, *[words.count(others, "other")] * bool(others)])
