"""Files that this change put into two splits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from binoc_vcs.changeset import paths
from binoc_vcs.rules.across.splits import OVERLAP, TRAIN, Split, Splits, not_checked
from binoc_vcs.rules.pair.exact import is_evidence
from binoc_vcs.rules.pair.twins import Index
from binoc_vcs.sdk import Edit, Explanation, Node, Pair, View, words

Explained = tuple[Pair, Explanation]
_DESCRIPTION = re.compile(
    r"_.*|(readme|licen[cs]e|copying|citation|classes|classnames|labels?|label_?map|"
    r"dataset_info|state|thumbs)(\..*)?",
    re.IGNORECASE,
)
"""The names of files that describe a split, and are meant to be the same in each."""


def restate(explained: Sequence[Explained], splits: Splits, view: View) -> Iterator[Explained]:
    leaks = _Leaks(splits, view)
    arrivals = [
        (pair, told, split)
        for pair, told in explained
        if pair.right and _is_whole(pair) and (split := splits.of(pair.right))
    ]
    # A file that came to two splits at once is told of in the one that is not for training.
    for pair, told, split in sorted(arrivals, key=lambda entry: entry[2].name == TRAIN):
        for other in splits.others(split):
            if twins := leaks.between(pair, split, other):
                yield pair, _with_overlap(pair, told, other, twins)
                break
        leaks.disclose(split)


class _Leaks:
    def __init__(self, splits: Splits, view: View) -> None:
        self.splits = splits
        self.view = view
        self.index = cache(lambda split: Index(splits.contents(split).files, across_stores=True))
        self._told: set[str] = set()
        self._consulted: set[Split] = set()
        self._disclosed: set[Split] = set()

    def between(self, pair: Pair, split: Split, other: Split) -> list[Node]:
        """The twins, in another split, of the files that a pair brought to its own."""
        former = self.splits.of(pair.left) if pair.left and not _is_copy(pair) else None
        stayed = former if former and former.name == split.name else None
        if stayed and pair.link and pair.link.identical:
            return []
        twins = []
        for file in self._files(pair.node):
            self._consulted.add(other)
            twin = next(iter(self.index(other).rare_twins(file.item)), None)
            news = twin and twin.path not in self._told and is_evidence(file, self.view)
            if twin and news and not (stayed and self._overlapped(pair, stayed, other.name)):
                self._told.add(file.path)
                twins.append(twin)
        return twins

    def disclose(self, split: Split) -> None:
        """Say once of each other split that could not be searched in full."""
        for other in self._consulted.intersection(self.splits.others(split)) - self._disclosed:
            if not self.splits.contents(other).complete or self.index(other).unreadable:
                self._disclosed.add(other)
                self.view.report(not_checked(other, "its data is not at hand"), (), ())

    def _overlapped(self, pair: Pair, former: Split, name: str) -> bool:
        """Whether an edited file was in both splits already."""
        return bool(pair.left and self.index(replace(former, name=name)).twins(pair.left.item))

    def _files(self, node: Node) -> Iterator[Node]:
        if node.item.kind == "folder":
            for child in self.view.contents(node) or ():
                yield from self._files(child)
        elif node.item.kind == "file" and not _DESCRIPTION.fullmatch(node.item.name):
            yield node


def _is_whole(pair: Pair) -> bool:
    """Whether a pair is a file, or a folder that moved with all it holds."""
    return pair.members is None and pair.node.item.kind in ("file", "folder") and not pair.files


def _is_copy(pair: Pair) -> bool:
    return bool(pair.link and pair.link.shared)


def _with_overlap(
    pair: Pair, told: Explanation, other: Split, twins: Sequence[Node]
) -> Explanation:
    if pair.node.item.kind == "folder":
        such = words.series((paths.name(twin.path) for twin in twins), 4)
        verb = "is identical to a file" if len(twins) == 1 else "are identical to files"
        said = f"{len(twins):,} of its files {verb} in the split {other.name} ({such})"
    elif _is_copy(pair) and pair.left and pair.left.path == twins[0].path:
        said = f"that file is in the split {other.name}"
    else:
        said = f"identical to {twins[0].path}, in the split {other.name}"
    edit = Edit("split.overlap", said, {"split": other.name}, OVERLAP)
    overlap = {"split": other.name, "files": len(twins), "path": twins[0].path}
    return replace(told, edits=(*told.edits, edit), details={**told.details, "overlap": overlap})
