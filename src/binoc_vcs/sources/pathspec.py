"""git's pathspecs, matched here because DVC data has paths that git does not know."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.patterns import matches_any
from binoc_vcs.sources.dvc.pointers import LOCK, SUFFIX, is_pointer

_MAGIC = re.compile(r":(?:\(([^)]*)\)|([/!^]*):?)(.*)", re.DOTALL)
_SHORT = {"/": "top", "!": "exclude", "^": "exclude"}
_SUPPORTED = ("top", "exclude", "literal", "glob", "icase")


@frozen
class PathPattern:
    text: str
    magic: frozenset[str]

    @property
    def stem(self) -> str:
        """The start that every match has."""
        if "icase" in self.magic:
            return ""
        return self.text if "literal" in self.magic else re.split(r"[*?[]", self.text)[0]

    def matches(self, path: str) -> bool:
        text = self.text
        if "icase" in self.magic:
            text, path = text.lower(), path.lower()
        if not text or path == text or path.startswith(text + "/"):
            return True
        if "glob" in self.magic:
            return matches_any(("/" + text,), path)
        return "literal" not in self.magic and fnmatchcase(path, text)


@frozen
class Pathspec:
    wanted: tuple[PathPattern, ...] = ()
    unwanted: tuple[PathPattern, ...] = ()

    @classmethod
    def parse(cls, specs: Iterable[str], prefix: str = "", root: Path | None = None) -> Pathspec:
        patterns = [_pattern(spec, prefix, root) for spec in specs]
        return cls(
            tuple(p for p in patterns if "exclude" not in p.magic),
            tuple(p for p in patterns if "exclude" in p.magic),
        )

    @property
    def specs(self) -> list[str]:
        """Pathspecs that give this one from anywhere in the repository."""
        patterns = (*self.wanted, *self.unwanted)
        return [f":({','.join(sorted(p.magic | {'top'}))}){p.text}" for p in patterns]

    def of_data(self) -> Pathspec:
        """Naming a DVC pointer means its output, and naming a lock the folder of its pipeline."""

        def data(pattern: PathPattern) -> PathPattern:
            folder, name = posixpath.split(pattern.text)
            text = folder if name == LOCK else pattern.text.removesuffix(SUFFIX)
            return replace(pattern, text=text) if is_pointer(name) else pattern

        return replace(self, wanted=tuple(map(data, self.wanted)))

    def selects(self, path: str) -> bool:
        wanted = not self.wanted or any(p.matches(path) for p in self.wanted)
        return wanted and not any(p.matches(path) for p in self.unwanted)

    def may_select_in(self, folder: str) -> bool:
        inside = folder + "/"
        stems = (pattern.stem for pattern in self.wanted)
        return not self.wanted or any(s.startswith(inside) or inside.startswith(s) for s in stems)


def _pattern(spec: str, prefix: str, root: Path | None) -> PathPattern:
    long, short, text = found.groups("") if (found := _MAGIC.fullmatch(spec)) else ("", "", spec)
    magic = frozenset([*filter(None, long.split(",")), *(_SHORT[sign] for sign in short)])
    if unknown := magic.difference(_SUPPORTED):
        raise BinocError(
            f"The pathspec magic '{min(unknown)}' is not one of {', '.join(_SUPPORTED)}."
        )
    given = Path(text)
    if root and given.is_absolute() and given.resolve().is_relative_to(root):
        given, prefix = given.resolve().relative_to(root), ""
    path = posixpath.normpath(posixpath.join("" if "top" in magic else prefix, given.as_posix()))
    if path.partition("/")[0] in ("..", ""):
        raise BinocError(f"The path '{spec}' is outside the repository. Name one inside it.")
    return PathPattern("" if path == "." else path, magic)
