"""Tell which table a file is a shard of, and find all that table's shards in a snapshot."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field
from fnmatch import fnmatchcase
from os.path import commonprefix

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Side
from binoc_vcs.frozen import frozen
from binoc_vcs.rules.parse import parts, records
from binoc_vcs.rules.parse.workbook.sheets import Workbook
from binoc_vcs.rules.shards.sets import Shard, set_node
from binoc_vcs.sdk import Item, Node
from binoc_vcs.sdk.data import shard_names
from binoc_vcs.sdk.data.semantics import Dataset
from binoc_vcs.sdk.rules import Browser

_TABLE_SUFFIXES = (*parts.EmptyFile.descriptor.suffixes, *Workbook.descriptor.suffixes)
_TRANSACTION_LOG = "_delta_log"
"""Beside this folder lie the files of all past versions of a table, and not only the current."""


@frozen
class Identity:
    """What the shards of one table have in common, in every snapshot."""

    folder: str
    """No shard lies outside it."""
    stem: str = ""
    suffix: str = ""
    entry: str | None = None
    """The entry of the config that declares the table."""
    name: str = field(default="", compare=False)
    declared: bool = field(default=False, compare=False)


def declares_shards(dataset: Dataset) -> bool:
    return any(each.shards for each in (dataset.tables.defaults, *dataset.tables.entries.values()))


def identity_of(file: Node, dataset: Dataset, *, declaring: bool) -> Identity | None:
    """Of the table that a file's path makes it a shard of. `declaring` is `declares_shards`."""
    named = shard_names.of(file.path)
    if not (named or declaring) or file.item.kind != "file" or file.item.name[:1] in "_.":
        return None
    selecting = (name for name, e in dataset.tables.entries.items() if e.selects(name, file))
    entry = next(selecting, None)
    setting = dataset.tables.entries[entry].shards if entry is not None else None
    setting = dataset.tables.defaults.shards if setting is None else setting
    if setting and entry is not None:
        match = dataset.tables.entries[entry].match
        home = home_of((match and match.source and match.source.path) or "")
        archive = archive_of(file.path)  # a table is in one archive, or outside all
        home = home if paths.contains(archive, home) else archive
        return Identity(home, entry=entry, name=entry, declared=True)
    if named and setting is not False:
        return Identity(named.folder, named.stem, named.suffix, None, named.table, bool(setting))
    if setting:  # by default, the files of one format in one folder
        folder, suffix = paths.parent(file.path), shard_names.without_suffix(file.item.name)[1]
        return Identity(folder, "", suffix, name=paths.name(folder), declared=True)
    return None


def files_of(identity: Identity, side: Side, browser: Browser) -> list[Node]:
    """The table's files in one snapshot, in order. None of them is read."""
    top = browser.find(side, identity.folder)
    if top is None:
        return []
    if not identity.declared and browser.find(side, paths.child(top.path, _TRANSACTION_LOG)):
        return []
    dataset = browser.dataset()
    declaring = declares_shards(dataset)
    nearby = _files_under(top, browser, only_partitions=identity.entry is None)
    found = [file for file in nearby if identity_of(file, dataset, declaring=declaring) == identity]
    return sorted(_tables_among(found), key=lambda file: _natural(file.path))


def gathered(identity: Identity, files: Sequence[Node]) -> Node:
    """The node that stands for a table's files."""
    named = None if identity.entry is not None else shard_names.of(files[0].path)
    path = named.start + named.pattern if named else _wildcard(files)
    start = len(named.start) if named else 0

    def shard(file: Node) -> Shard:
        place = shard_names.without_suffix(file.path[start:])[0]
        return Shard(file, place, shard_names.partitioned(file.path)[1])

    return set_node(path, list(map(shard, files)))


def identity_at(side: Side, path: str, browser: Browser) -> Identity | None:
    """Of the table that a path names: a shard's, even a former one's, a wildcard, or a folder."""
    dataset, node = browser.dataset(), browser.find(side, path)
    declaring = declares_shards(dataset)
    files: Iterable[Node]
    if "*" in path and not node:
        top = browser.find(side, paths.parent(path.partition("*")[0]))
        files = _files_under(top, browser, only_partitions=not declaring) if top else ()
        files = (file for file in files if fnmatchcase(file.path, path.replace("[", "[[]")))
    elif node and node.item.kind == "folder":
        files = _files_under(node, browser, only_partitions=not declaring)
    else:  # the content of a compressed shard belongs to the table too
        holder = archive_of(path)
        inner = (
            shard_names.without_suffix(paths.name(holder))[0] == paths.name(path).rpartition(".")[0]
        )
        file = holder if holder and inner else path
        files = [Node(Item(paths.name(file)), side, file)]
    found = {identity_of(file, dataset, declaring=declaring) for file in files} - {None}
    return found.pop() if len(found) == 1 else None


def archive_of(path: str) -> str:
    """The innermost file that holds a path, or else the root."""
    return path.rpartition("/>")[0]


def _files_under(top: Node, browser: Browser, *, only_partitions: bool) -> Iterator[Node]:
    for child in browser.contents(top) or ():
        if child.item.kind != "folder":
            yield child
        elif not child.item.name.startswith("_") and (
            "=" in child.item.name or not only_partitions
        ):
            yield from _files_under(child, browser, only_partitions=only_partitions)


def is_named_as_table(file: Node) -> bool:
    return _extension(file) in _TABLE_SUFFIXES


def _tables_among(files: Sequence[Node]) -> Sequence[Node]:
    """A declared pattern may also match a README, or a JSON file that describes the table."""
    tables = list(filter(is_named_as_table, files))
    return [file for file in tables if _extension(file) not in records.SUFFIXES] or tables or files


def _extension(file: Node) -> str:
    """Without that of any compression."""
    return "." + shard_names.without_suffix(file.item.name)[1].lower()[1:].partition(".")[0]


def home_of(pattern: str) -> str:
    """The folder in which a gitignore pattern is anchored."""
    anchored = "/" in pattern.rstrip("/") and not pattern.startswith("!")
    literal = re.split(r"[*?[\\]", pattern.lstrip("/"))[0] if anchored else ""
    return paths.parent(literal)


def _wildcard(files: Sequence[Node]) -> str:
    """A path for some files: what their paths start with, a star, and their extension."""
    starts = {shard_names.partitioned(file.path)[0] for file in files}
    keyed = any(shard_names.partitioned(file.path)[1] for file in files)
    shared = commonprefix(list(starts) if keyed else [file.path for file in files])
    whole_words = re.sub(r"(?:[^\W_]*\d[^/]*|[^\W_]+)$", "", shared)
    suffixes = {shard_names.without_suffix(file.item.name)[1] for file in files}
    return f"{whole_words}*{suffixes.pop() if len(suffixes) == 1 else ''}"


def _natural(path: str) -> list[tuple[int, str]]:
    """Sorts part-2 before part-10."""
    return [(int(number or -1), text) for number, text in re.findall(r"([0-9]{1,30})|(.)", path)]
