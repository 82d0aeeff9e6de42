"""Sort many changed files into few groups: by what befell them, and then by folder.

Only actions, verbs, parameters and tags decide. The words of a group are in `summaries`.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from os.path import commonprefix

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.frozen import frozen

_NOUNS = {"tabular": "table", "directory": "folder"} | {
    name: name for name in ("archive", "database", "image", "submodule", "symlink", "workbook")
}
_MAX_VARIANTS = 4
"""One kind of edit is stated for each of so many sets of parameters; with more, once for all."""


@frozen
class Folding:
    """From how many files on a group is stated in place of them, and for how many folders."""

    plain: int = 6
    """For files of which a line says all: with fewer, their names take hardly more room."""
    tables: int = 10
    """For tables that came, went or moved, and for files that are spread over folders."""
    stories: int | None = None
    """For edited files that have counts and examples of their own. None keeps each."""
    folders: int = 8
    """With more folders than this, a group is stated for the folders above them."""


TIGHTEST = Folding(2, 2, 2, 1)


@frozen
class File:
    node: DiffNode
    folder: str
    """The folder it is in. A file that is alone in an archive is in that archive's folder."""
    origin: str | None = None
    """The folder it moved or was copied from."""

    @classmethod
    def of(cls, node: DiffNode, nodes: Mapping[str, DiffNode]) -> File:
        folder, climbed = paths.parent(node.path), 0
        while (above := nodes.get(folder)) and _only_holds(above):
            folder, climbed = paths.parent(folder), climbed + 1
        origin = source(node)
        for _ in range(1 + climbed):
            origin = origin and paths.parent(origin)
        return cls(node, folder, origin)


def source(node: DiffNode) -> str | None:
    """The path that a node moved or was copied from."""
    earlier = (s.path for s in node.sources if s.side == "from")
    return next(earlier, None) if node.action in ("move", "copy") else None


def noun(node: DiffNode) -> str:
    return _NOUNS.get(node.item_type, "file")


def verbs(node: DiffNode) -> list[str]:
    return [edit["verb"] for edit in node.details.get("edits", ())]


def has_story(node: DiffNode) -> bool:
    return "table" in node.details or bool(node.detail_blocks and node.item_type != "image")


def groups(files: Iterable[File], limits: Folding) -> Iterator[Sequence[File]]:
    """The groups that are large enough to be stated in place of their files."""
    for kind in _sorted_by(files, _kind):
        if least := _least(kind[0].node, limits):
            for variant in _variants(kind, least) if limits != TIGHTEST else [kind]:
                for group in _by_folder(variant, limits.folders):
                    spread = len({(file.folder, file.origin) for file in group}) > 1
                    if len(group) >= (
                        max(least, min(limits.tables, 2 * least)) if spread else least
                    ):
                        yield group


def common_folder(folders: Iterable[str]) -> str:
    return "/".join(commonprefix([folder.split("/") for folder in set(folders)]))


def parameters(file: File) -> str:
    return json.dumps(file.node.details.get("edits", ()), sort_keys=True, default=str)


def _only_holds(node: DiffNode) -> bool:
    return node.item_type != "directory" and len(node.children) == 1 and bool(node.path)


def _least(node: DiffNode, limits: Folding) -> int | None:
    if has_story(node):
        return limits.stories
    return limits.tables if node.item_type == "tabular" else limits.plain


def _kind(file: File) -> Hashable:
    node = file.node
    faults = frozenset(d.code for d in node.diagnostics if d.severity != "suggestion")
    split = node.details.get("overlap", {}).get("split")
    return node.action, noun(node), frozenset(verbs(node)), faults, has_story(node), split


def _variants(files: Sequence[File], least: int) -> list[list[File]]:
    """The files whose edits have the same parameters, if a few such sets make up most."""
    every = _sorted_by(files, parameters)
    large = [variant for variant in every if len(variant) >= least]
    if len(large) > _MAX_VARIANTS or 2 * sum(map(len, large)) < len(files):
        return [list(files)]
    rest = [file for variant in every if len(variant) < least for file in variant]
    return [*large, rest] if rest else large


def _by_folder(files: Sequence[File], most: int) -> list[list[File]]:
    """Climb towards the root until the files are in few enough places."""
    places = {(file.folder, file.origin or "") for file in files}

    def cut(place: tuple[str, str]) -> tuple[str, ...]:
        return tuple("/".join(folder.split("/")[:depth]) for folder in place)

    depth = max(folder.count("/") + 1 for place in places for folder in place)
    while len(set(map(cut, places))) > most:
        depth -= 1
    return _sorted_by(files, lambda file: cut((file.folder, file.origin or "")))


def _sorted_by(files: Iterable[File], key: Callable[[File], Hashable]) -> list[list[File]]:
    found: dict[Hashable, list[File]] = {}
    for file in files:
        found.setdefault(key(file), []).append(file)
    return list(found.values())
