"""What can be said of any file without understanding it."""

from __future__ import annotations

from binoc_vcs.changeset import paths
from binoc_vcs.rules.pair import partition
from binoc_vcs.rules.pair.declared import PATH_CHANGE
from binoc_vcs.rules.table.writer import CONTENT
from binoc_vcs.sdk import (
    Context,
    Descriptor,
    Diagnostic,
    Edit,
    Explanation,
    Extracted,
    Item,
    Pair,
    words,
)
from binoc_vcs.sdk.data import TABLE
from binoc_vcs.sdk.items import chunks

_CHANGED = words.tags("content-changed")
_WITHHELD = Diagnostic(
    "suggestion",
    "binoc.content_withheld",
    "Content under a git filter may be encrypted, so it is described only if history.values is "
    "'always'",
)


def came_or_went(pair: Pair, noun: str, size: str) -> Edit:
    if pair.right:
        return Edit("item.add", f"new {noun} ({size})", tags=_CHANGED)
    return Edit("item.remove", f"{noun} removed ({size})", tags=_CHANGED)


class BytesWriter:
    descriptor = Descriptor(name="binoc.write.bytes", aspects=CONTENT)

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        if pair.node.item.kind == "sealed":
            return _sealed(pair)
        if any(node.item.kind != "file" for node in pair.nodes):
            return None
        wholes = [(node.item, *node.item.sidecars.values()) for node in pair.nodes]
        sizes = [sum(map(_size, files)) for files in wholes]
        counted = " with its sidecars" * any(files[1:] for files in wholes)
        if len(sizes) == 1:
            edit = came_or_went(pair, "file", words.size(sizes[0]) + counted)
            return Explanation("file", (edit,))
        old, new = map(words.size, sizes)
        if old == new:
            old, new = (words.count(size, "byte") for size in sizes)
        extent = f"still {words.size(sizes[0])}" if old == new else f"{old} → {new}"
        extent += counted
        params = {"left_size": sizes[0], "right_size": sizes[1]}
        edit = Edit("binary.contents-differ", f"bytes changed ({extent})", params, _CHANGED)
        return Explanation("file", (edit,))

    def extract(self, pair: Pair, aspect: str, context: Context) -> Extracted | None:
        nodes = {"content": pair.node, "content_left": pair.left, "content_right": pair.right}
        node = nodes[aspect]
        return chunks(node.item) if node and node.item.kind not in ("folder", "part") else None


class SidecarWriter:
    """A file that is told as part of another keeps its node, which says only that."""

    descriptor = Descriptor(name="binoc.write.sidecar")

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        if not all(node.item.belongs_to for node in pair.nodes):
            return None
        owner = paths.printable(pair.node.item.belongs_to or "")
        said = "changed" if pair.link else "added" if pair.right else "removed"
        edit = Edit("sidecar.change", f"{said}, as part of {owner}", {"path": pair.path})
        return Explanation("file", (edit,))


class LinkWriter:
    """Symlinks and submodules, which are compared by what they point at and never followed."""

    descriptor = Descriptor(name="binoc.write.link")

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        items = [node.item for node in pair.nodes]
        if not any(item.kind in ("symlink", "submodule") for item in items):
            return None
        kind, targets = items[-1].kind, [_target(item) for item in items]
        if len(items) == 1:
            return Explanation(kind, (came_or_went(pair, kind, f"to {targets[0]}"),))
        if items[0].kind == kind:
            summary = f"{kind} now points to {targets[1]}, not {targets[0]}"
        else:
            old, new = (
                f"a {item.kind} to {target}" if target else f"a {item.kind}"
                for item, target in zip(items, targets, strict=True)
            )
            summary = f"was {old}, is now {new}"
        return Explanation(kind, (Edit("link.retarget", summary, tags=_CHANGED),))


class PlaceWriter:
    """A file's mode and declared path, which can change whether or not its content does."""

    descriptor = Descriptor(name="binoc.write.place", additive=True)

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        if not (link := pair.link) or link.shared:
            return None
        edits = []
        if {link.left.item.executable, link.right.item.executable} == {True, False}:
            summary = "made executable" if link.right.item.executable else "no longer executable"
            edits.append(Edit("file.mode", summary, tags=words.tags("mode-change")))
        if PATH_CHANGE in link.tags:
            old, new = link.left.path, link.right.path
            summary = f"path changed from {old} to {new}"
            edits.append(Edit("file.path", summary, {"from": old, "to": new}))
        return Explanation("file", tuple(edits))


class PartitionWriter:
    descriptor = Descriptor(name="binoc.write.partition")

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        link = pair.link
        if not link or link.evidence != partition.EVIDENCE:
            return None
        if not (table := context.artifact(link.right, TABLE)):
            return None
        rows = sum(map(len, table.value.read()))
        sources = [node.path for node in (link.left, *link.merged)]
        verb = "merged" if link.merged else "split"
        summary = f"{verb} from {words.series(sources)} ({words.count(rows, 'row')})"
        params = {"from": sources if link.merged else link.left.path, "rows": rows}
        return Explanation("tabular", (Edit(f"tabular.{verb}_from", summary, params),))


def _sealed(pair: Pair) -> Explanation:
    """All that history may say of a file that git may store encrypted."""
    edit = Edit("content.differs", "stored bytes changed (content withheld)", tags=_CHANGED)
    edits = (edit if pair.link else came_or_went(pair, "file", "content withheld"),)
    return Explanation("file", edits, diagnostics=(_WITHHELD,))


def _size(item: Item) -> int:
    size = item.size()
    return sum(map(len, chunks(item))) if size is None else size


def _target(item: Item) -> str:
    if item.kind == "symlink":
        return words.quote(paths.printable(item.read().decode("utf-8", "surrogateescape")))
    return f"commit {item.read().decode()[:10]}" if item.kind == "submodule" else ""
