"""The words for a group of files that came, went, moved or changed alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from binoc_vcs.changeset.model import Diagnostic, DiffNode
from binoc_vcs.changeset.tags import UNAVAILABLE
from binoc_vcs.frozen import frozen
from binoc_vcs.renderers import folders
from binoc_vcs.renderers.folders import File
from binoc_vcs.sdk import words

_NAMES = 4
"""A list of names has at most this many parts, of which the last counts the others."""
_TOLD_BY_ACTION = ("item.", "split.")
"""Edits that only say that a file came or went, or that have words of their own here."""
_TOTALS = {
    "rows_added": ("row", "added"),
    "rows_removed": ("row", "removed"),
    "cells_changed": ("cell", "changed"),
}


@frozen
class Summary:
    files: Sequence[File]
    sentences: Sequence[str]
    """What each file's own entry would have said of its content."""
    nodes: Mapping[str, DiffNode]
    """The whole changeset, by path."""

    @cached_property
    def folder(self) -> str:
        return folders.common_folder(file.folder for file in self.files)

    @property
    def extent(self) -> str:
        """How the number of files changed, in the folders that the files are in."""
        first = self.files[0].node
        if first.action == "modify" or first.item_type == "directory":
            return ""
        places = {file.folder for file in self.files}
        return _change([self._details(place).get("files") for place in places])

    @property
    def headline(self) -> str:
        first = self.files[0].node
        said = f"{words.count(len(self.files), folders.noun(first))} {self._deed()}"
        if self._alike:
            said += " alike" if first.action == "modify" else " and changed alike"
        if (spread := len({file.folder for file in self.files})) > 1:
            said += f" {'from' if first.action == 'remove' else 'in'} {spread:,} folders"
        if totals := words.series(self._totals()):
            said += f" ({totals} in all)"
        if self._edited:
            example = "" if self._alike else f", such as {self._name(self.files[0])}"
            return f"{said}{example}: {words.clause(self.sentences[0])}"
        if all(UNAVAILABLE in file.node.tags for file in self.files):
            said += "; content unavailable"
        if overlap := first.details.get("overlap"):
            said += f"; all are identical to files in the split {overlap['split']}"
        return said

    @property
    def facts(self) -> Iterator[str]:
        places = Counter(self._place(file) for file in self.files)
        if len(places) > 1:
            most = [f"{count:,} {place}" for place, count in places.most_common(_NAMES - 1)]
            rest = len(self.files) - sum(count for _, count in places.most_common(_NAMES - 1))
            yield words.series([*most, *[f"{rest:,} elsewhere"] * bool(rest)])
        yield words.series(map(self._name, self.files), _NAMES)

    @property
    def remarks(self) -> Iterator[Diagnostic]:
        """One for each code. Where the files' messages differ, the first stands for all."""
        by_code: dict[str, list[tuple[File, Diagnostic]]] = {}
        for file in self.files:
            for remark in file.node.diagnostics:
                by_code.setdefault(remark.code, []).append((file, remark))
        for found in by_code.values():
            (file, first), others = found[0], len({f.node.path for f, _ in found}) - 1
            if others + 1 < len(self.files) or any(r.message != first.message for _, r in found):
                likewise = f", and much the same for {others:,} more" if others else ""
                first = replace(first, message=f"{first.message} ({self._name(file)}{likewise})")
            yield replace(first, location=None)

    def _deed(self) -> str:
        action = self.files[0].node.action
        if action not in ("move", "copy"):
            return {"add": "added", "remove": "removed"}.get(action, "changed")
        origins = {file.origin or "" for file in self.files}
        origin, verb = folders.common_folder(origins), "moved" if action == "move" else "copied"
        if all(file.origin == file.folder for file in self.files):
            return "renamed" if action == "move" else "copied under other names"
        if origin == self.folder and len(origins) > 1:
            return f"{verb} from other folders"
        whole = self.files[0].node.item_type == "directory"
        counts = "" if whole or action == "copy" else self._counts_at_source()
        return f"{verb} from {origin or 'the top folder'}" + (f" ({counts})" if counts else "")

    @cached_property
    def _edited(self) -> bool:
        """Whether the files have edits to be quoted."""
        if all(UNAVAILABLE in file.node.tags for file in self.files):
            return False
        return any(not v.startswith(_TOLD_BY_ACTION) for v in folders.verbs(self.files[0].node))

    @cached_property
    def _alike(self) -> bool:
        """An edit is quoted for all only if it has the same parameters, and words, in each."""
        same = len({*map(folders.parameters, self.files)}) == 1 == len(set(self.sentences))
        return self._edited and same

    def _totals(self) -> Iterator[str]:
        nodes = [file.node for file in self.files]
        if all("rows" in node.details for node in nodes):
            yield words.count(sum(node.details["rows"] for node in nodes), "row")
        elif all(node.item_type == "directory" for node in nodes):
            inner = (n for node in nodes for n in node.walk() if n.action == node.action)
            own = [n for n in inner if n.item_type != "directory" and "/>" not in n.path]
            yield from [words.count(len(own), "file")] * bool(own)
        elif len({*map(folders.parameters, self.files)}) > 1:
            for field, (noun, befell) in _TOTALS.items():
                if total := sum(node.details.get("table", {}).get(field, 0) for node in nodes):
                    yield f"{words.count(total, noun)} {befell}"

    def _details(self, folder: str) -> Mapping[str, Any]:
        return self.nodes[folder].details if folder in self.nodes else {}

    def _counts_at_source(self) -> str:
        routes = {(file.origin or "", file.folder) for file in self.files}
        known = {old: self._details(new).get("files_at_source", {}).get(old) for old, new in routes}
        return _change(list(known.values()))

    def _place(self, file: File) -> str:
        here, there = (
            f[len(self._top) :].lstrip("/>") or "." for f in (file.folder, file.origin or "")
        )
        return f"in {here}" if file.origin in (None, file.folder) else f"from {there} to {here}"

    @cached_property
    def _top(self) -> str:
        origins = (file.origin for file in self.files if file.origin is not None)
        return folders.common_folder([self.folder, *origins])

    def _name(self, file: File) -> str:
        return file.node.path[len(self.folder) :].removeprefix("/").removeprefix(">")


def _change(counts: Sequence[Mapping[str, int] | None]) -> str:
    """From the counts of files in some folders, if all of them are known."""
    before, after = (sum(each[when] for each in counts if each) for when in ("before", "after"))
    return f"{before:,} → {words.count(after, 'file')}" if all(counts) and before != after else ""
