"""Gather the files of a sharded table, so that it is paired and explained as one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Side
from binoc_vcs.rules.pair.reading import or_none
from binoc_vcs.rules.shards import finding, headers
from binoc_vcs.rules.shards.finding import Identity
from binoc_vcs.rules.shards.sets import Shard, ShardedTable, loose, set_node, stream_if_large
from binoc_vcs.sdk import Context, Descriptor, Link, Node, View
from binoc_vcs.sdk.data import shard_names
from binoc_vcs.sdk.rules import Browser
from binoc_vcs.sdk.sameness import same_content

_SIDES: tuple[Side, Side] = ("from", "to")
_WITNESSES = 2
"""So many unchanged shards outvote one changed shard that has other columns."""


@dataclass
class Candidate:
    """One version of what may be a sharded table."""

    identity: Identity
    files: Sequence[Node]
    touched: set[Node]
    """The files that came, went, moved or changed."""


class Shards:
    """Pairs the tables that both sides have, under one name or by shards that only moved."""

    descriptor = Descriptor(name="binoc.pair.shards", emits=("binoc.pair.shards",), waits=True)

    def pair(self, view: View) -> Iterator[Link]:
        for old, new in () if view.turn else _counterparts(_candidates(view), view):
            if nodes := _gather([old, new], view):
                kept = old.identity == new.identity or len(old.files) == 1
                action = "modify" if kept or old.identity.folder == new.identity.folder else None
                yield Link(nodes[0], nodes[1], self.descriptor.name, action=action)

    def enclosing(self, side: Side, path: str, browser: Browser) -> Node | None:
        """Only the first shards are opened, to see that their columns agree."""
        if not (identity := finding.identity_at(side, path, browser)):
            return None
        if not (files := finding.files_of(identity, side, browser)):
            return None
        whole = finding.gathered(identity, browser.with_data(files, fetch=True))
        stream_if_large(shards := _shards(whole))
        first = [t for s in shards[: _WITNESSES + 1] if (t := or_none(partial(s.table, browser)))]
        unread = or_none(partial(shards[0].is_table, browser)) is None  # its reader will say why
        return whole if unread or (first and (identity.declared or headers.agree(first))) else None


class LoneShards:
    """Gathers the tables that came or went. It follows the rule for splits, which has first say."""

    descriptor = Descriptor(
        name="binoc.pair.lone_shards", emits=("binoc.pair.lone_shards",), waits=True
    )

    def pair(self, view: View) -> None:
        if view.turn:
            return
        candidates = _candidates(view)
        for side, others in zip(candidates, reversed(candidates), strict=True):
            for identity, table in side.items():
                if identity not in others and not any(map(view.link, table.files)):
                    _gather([table], view)


def _candidates(view: View) -> list[dict[Identity, Candidate]]:
    """For each side, the tables that the changed files of either side belong to."""
    dataset = view.dataset()
    declaring = finding.declares_shards(dataset)
    touched = dict.fromkeys(_touched(view, declaring))
    identities = (finding.identity_of(file, dataset, declaring=declaring) for file in touched)
    found: list[dict[Identity, Candidate]] = [{}, {}]
    for identity in filter(None, dict.fromkeys(identities)):
        for tables, side in zip(found, _SIDES, strict=True):
            if files := finding.files_of(identity, side, view):
                tables[identity] = Candidate(identity, files, touched.keys() & set(files))
    return found


def _touched(view: View, declaring: bool) -> Iterator[Node]:
    """The files that differ and are in no set yet, but not what a compressed one holds."""
    nodes = [node for side in _SIDES for node in view.unpaired(side)]
    for link in view.links():
        moved = link.left.path != link.right.path
        if moved or not link.settled:
            nodes += [link.right] if link.shared else [link.left, link.right]
        if moved and link.settled and link.left.item.kind == "folder":
            partition = "=" in link.left.item.name + link.right.item.name
            nodes += _beneath([link.left, link.right], view) if declaring or partition else ()
    for node in nodes:
        holder = view.parent(node)
        packed = holder and holder.item.name.rpartition(".")[0] == node.item.name
        if node.item.kind == "file" and not packed and not view.is_gathered(node):
            yield node


def _beneath(folders: Iterable[Node], view: View) -> Iterator[Node]:
    for child in chain.from_iterable(view.contents(folder) or () for folder in folders):
        yield from _beneath([child], view) if child.item.kind == "folder" else [child]


def _counterparts(
    candidates: Sequence[dict[Identity, Candidate]], view: View
) -> Iterator[tuple[Candidate, Candidate]]:
    old, new = (dict(side) for side in candidates)
    for identity in [identity for identity in new if identity in old]:
        yield old.pop(identity), new.pop(identity)
    homes = {file: identity for identity, table in old.items() for file in table.files}
    for identity, table in list(new.items()):
        links = (link for link in map(view.link, table.files) if link and not link.shared)
        votes = Counter(homes[link.left] for link in links if homes.get(link.left) in old)
        named = [other for other in old if other.name == identity.name]
        rivals = [other for other in new if other.name == identity.name]
        if votes or (len(named) == len(rivals) == 1):
            yield old.pop(votes.most_common(1)[0][0] if votes else named[0]), new.pop(identity)
    for side, tables in zip(reversed(_SIDES), (old, new), strict=True):
        for table in tables.values():
            if single := _namesake(table.identity, side, view):
                yield (single, table) if side == "from" else (table, single)


def _namesake(identity: Identity, side: Side, view: View) -> Candidate | None:
    """The one file that a table was, or became: `train.csv` for `train-*.csv` or `train/`."""
    near = identity.folder, paths.parent(identity.folder)
    files = [
        node
        for node in view.unpaired(side)
        if node.item.kind == "file" and paths.parent(node.path) in near
        if shard_names.without_suffix(node.item.name)[0] == identity.name
    ]
    return Candidate(Identity(identity.folder), files, set(files)) if len(files) == 1 else None


def _gather(versions: Sequence[Candidate], view: View) -> list[Node]:
    """The nodes for the versions of a table, unless its files are better told one by one."""
    if max(len(version.files) for version in versions) == 1 and _is_plain(versions, view):
        return []
    if not _others_agree(versions):
        return []
    nodes = [_node(version, view) for version in versions]
    if len(versions) == 2:
        _find_twins(versions, nodes, view)
    same = {s: None for shard in _shards(nodes[0]) if shard.twin for s in (shard, shard.twin)}
    for version, node in zip(versions, nodes, strict=True):
        changed = [shard for shard in _shards(node) if shard not in same]
        unchanged = [shard for shard in _shards(nodes[-1]) if shard in same]
        stream_if_large(changed)
        if not _is_one_table(version.identity, changed, unchanged, view):
            return []
    for version, node in zip(versions, nodes, strict=True):
        files = [file for file in version.files if file in version.touched]
        view.gather(node, [*files, *_partition_folders(files, view)])
    return nodes


def _is_plain(versions: Sequence[Candidate], view: View) -> bool:
    """A table of one file is left as that file, unless the file's generated name changed."""
    return len(versions) == 1 or any(view.link(version.files[0]) for version in versions)


def _others_agree(versions: Sequence[Candidate]) -> bool:
    """False if a changed shard is left out of the comparison, as when one path is asked for."""
    rest = [{f.path: f.item for f in v.files if f not in v.touched} for v in versions]
    old, new = (*rest, {})[:2]
    return old.keys() == new.keys() and all(same_content(old[path], new[path]) for path in old)


def _node(version: Candidate, view: View) -> Node:
    if not version.identity.name and not shard_names.of(version.files[0].path):
        path = "*".join(shard_names.without_suffix(version.files[0].path))
        return set_node(path, loose(version.files))
    others = [file for file in version.files if file not in version.touched]
    needed = version.files[0].side == "to"  # an unchanged shard is read from the new side
    ready = dict(zip(others, view.with_data(others) if needed else others, strict=True))
    return finding.gathered(version.identity, [ready.get(file, file) for file in version.files])


def _find_twins(versions: Sequence[Candidate], nodes: Sequence[Node], view: View) -> None:
    new = {shard.file.path: shard for shard in _shards(nodes[1])}
    for shard in _shards(nodes[0]):
        link = view.link(shard.file)
        if shard.file not in versions[0].touched:
            shard.twin = new[shard.file.path]
        elif link and link.identical and not link.shared:
            twin = new.get(link.right.path)
            shard.twin = twin if twin and twin.keys == shard.keys else None


def _is_one_table(
    identity: Identity, changed: Sequence[Shard], unchanged: Sequence[Shard], context: Context
) -> bool:
    """Whether the changed shards can all be read and, unless declared, agree on the columns."""

    def readable(shards: Iterable[Shard]) -> Iterator[object]:
        return (or_none(partial(shard.table, context)) for shard in shards)

    if not all(readable(changed)):
        return False
    tables = [shard.table(context) for shard in changed]
    if identity.declared and tables:
        return True
    for shard in islice(unchanged, _WITNESSES):
        if all(readable([shard])):
            tables.append(shard.table(context))
            if headers.agree(tables):
                return True
    return bool(tables) and headers.agree(tables)


def _partition_folders(files: Sequence[Node], view: View) -> dict[Node, None]:
    found: dict[Node, None] = {}
    for file in files:
        folder: Node | None = file
        for _ in shard_names.partitioned(file.path)[1]:
            if folder := folder and view.parent(folder):
                found[folder] = None
    return found


def _shards(node: Node) -> Sequence[Shard]:
    assert isinstance(node.item, ShardedTable)
    return node.item.shards
