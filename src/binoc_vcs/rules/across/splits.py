"""Which split of a dataset a file is in, and the files of its other splits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Side
from binoc_vcs.frozen import frozen
from binoc_vcs.rules.shards import finding
from binoc_vcs.sdk import Diagnostic, Node, words
from binoc_vcs.sdk.data import shard_names
from binoc_vcs.sdk.data.semantics import PathSelector
from binoc_vcs.sdk.rules import Browser

TRAIN = "train"
OVERLAP = words.tags("split-overlap")
_USUAL = re.compile(
    r"(?<![a-z])(train(?:ing)?|val(?:id(?:ation)?)?|dev|eval|test(?:ing)?|holdout)(?![a-z])"
)
_SYNONYMS = {"training": TRAIN, "testing": "test"}
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")


@frozen
class Split:
    name: str
    side: Side
    folder: str = ""
    """The folder that holds the splits or, for declared ones, the archive that does."""
    rest: str | None = None
    """What their names share, as `X_train` and `X_test` do. None for declared splits."""

    @property
    def declared(self) -> bool:
        return self.rest is None


@frozen
class SplitContents:
    files: Sequence[Node]
    complete: bool
    """False if some folder could not be listed."""


class Splits:
    """Lists each folder and each split at most once."""

    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self._declared: Mapping[str, Sequence[str]] | None = browser.dataset().splits
        self._families: dict[tuple[Side, str], dict[str, dict[str, list[Node]]]] = {}
        self._contents: dict[Split, SplitContents] = {}

    def of(self, node: Node, side: Side | None = None) -> Split | None:
        """The split at a node's path, on its own side or on another."""
        path, side = (node.like or node).path, side or node.side
        if self._declared is not None:
            name = self._declared_for(path + "/" * (node.item.kind == "folder"))
            return None if name is None else Split(name, side, finding.archive_of(path))
        if not _USUAL.search(path.lower()):
            return None
        for step in reversed([path, *paths.ancestors(path)]):
            if found := _usual_name(paths.name(step)):
                split = Split(found[0], side, paths.parent(step), found[1])
                names = self._family(split)
                # Folders called `test` and `dev` are common where there is no dataset.
                if TRAIN in names and len(names) > 1:
                    return split
        return None

    def others(self, split: Split) -> list[Split]:
        names = self._family(split) if self._declared is None else self._declared
        return [Split(n, split.side, split.folder, split.rest) for n in names if n != split.name]

    def contents(self, split: Split) -> SplitContents:
        if split not in self._contents:
            found = [node for top in self._tops(split) for node in self._files(top, opening=True)]
            files = [node for node in found if node.item.kind == "file"]
            complete = not any(node.item.kind == "folder" for node in found)
            if split.declared:
                files = [file for file in files if self._declared_for(file.path) == split.name]
            self._contents[split] = SplitContents(list(dict.fromkeys(files)), complete)
        return self._contents[split]

    def _declared_for(self, path: str) -> str | None:
        for name, patterns in (self._declared or {}).items():
            if any(PathSelector(pattern).match(path) is not None for pattern in patterns):
                return name
        return None

    def _family(self, split: Split) -> Mapping[str, Sequence[Node]]:
        """The files and folders of each split that lies beside this one."""
        if (place := (split.side, split.folder)) not in self._families:
            families = self._families[place] = {}
            folder = self.browser.find(*place)
            for node in (self.browser.contents(folder) or ()) if folder else ():
                if found := _usual_name(node.item.name):
                    families.setdefault(found[1], {}).setdefault(found[0], []).append(node)
        return self._families[place].get(split.rest or "", {})

    def _tops(self, split: Split) -> Iterator[Node]:
        if self._declared is None:
            yield from self._family(split).get(split.name, ())
            return
        for home in map(finding.home_of, self._declared[split.name]):
            inside = paths.contains(home, split.folder)
            place = split.folder if inside else home
            # What cannot be found may lie in a folder that cannot be listed.
            above = (self.browser.find(split.side, p) for p in (place, *paths.ancestors(place)))
            top = next(filter(None, above), None)
            if top and (top.path == place or self.browser.contents(top) is None):
                yield top

    def _files(self, node: Node, *, opening: bool = False) -> Iterator[Node]:
        """The files at or under a node, and the folders that cannot be listed."""
        archive = opening and node.item.name.lower().endswith(_ARCHIVES)
        children = self.browser.contents(node) if archive or node.item.kind == "folder" else None
        if children is None:
            yield node
        for child in children or ():
            yield from self._files(child)


def not_checked(other: Split, why: str) -> Diagnostic:
    message = f"Overlap with the split {other.name} was not checked, as {why}"
    return Diagnostic("warning", "binoc.split_not_checked", message)


def _usual_name(name: str) -> tuple[str, str] | None:
    """The split that a file or folder is named for, and the rest of its name."""
    if not _USUAL.search(name := name.lower()):
        return None
    named = shard_names.of(name)
    bare = named.stem if named else shard_names.without_suffix(name)[0].removesuffix(".tar")
    found = _USUAL.findall(bare)
    # With two, as in `train_val`, it is meant to overlap with both.
    return (_SYNONYMS.get(found[0], found[0]), _USUAL.sub("*", bare)) if len(found) == 1 else None
