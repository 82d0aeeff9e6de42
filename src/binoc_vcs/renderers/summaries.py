"""The words for a group of files that came, went, moved or changed alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from binoc_vcs.changeset.model import Diagnostic, DiffNode
from binoc_vcs.changeset.tags import UNAVAILABLE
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


@dataclass(frozen=True)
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
        return self._counts({file.folder for file in self.files})

    @property
    def headline(self) -> str:
        first = self.files[0].node
        said = f"{words.count(len(self.files), folders.noun(first))} {self._deed()}"
        if (spread := len({file.folder for file in self.files})) > 1:
            said += f" {'from' if first.action == 'remove' else 'in'} {spread:,} folders"
        if totals := words.series(self._totals()):
            said += f" ({totals} in all)"
        if all(UNAVAILABLE in file.node.tags for file in self.files):
            said += "; content unavailable"
        elif any(not verb.startswith(_TOLD_BY_ACTION) for verb in folders.verbs(first)):
            return said + self._edits()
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
        counts = "" if whole or action == "copy" else self._counts(origins)
        return f"{verb} from {origin or 'the top folder'}" + (f" ({counts})" if counts else "")

    def _edits(self) -> str:
        """An edit is quoted for all only if it has the same parameters, and words, in each."""
        sentence = words.clause(self.sentences[0])
        if len({*map(folders.parameters, self.files)}) == 1 == len(set(self.sentences)):
            return f", each the same way: {sentence}"
        return f", such as {self._name(self.files[0])}: {sentence}"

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

    def _counts(self, places: Iterable[str]) -> str:
        known = [place in self.nodes and self.nodes[place].details.get("files") for place in places]
        if not all(known):
            return ""
        before, after = (sum(n[when] for n in known if n) for when in ("before", "after"))
        return f"{before:,} → {words.count(after, 'file')}" if before != after else ""

    def _place(self, file: File) -> str:
        here = file.folder or "the top folder"
        if file.origin in (None, file.folder):
            return f"in {here}"
        return f"from {file.origin or 'the top folder'} to {here}"

    def _name(self, file: File) -> str:
        return file.node.path[len(self.folder) :].removeprefix("/").removeprefix(">")
