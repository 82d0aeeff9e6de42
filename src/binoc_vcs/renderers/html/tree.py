"""The changed files as folders that can be opened, for the overview."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from binoc_vcs.changeset import paths
from binoc_vcs.renderers.html.cards import Card


@dataclass
class FolderView:
    folders: dict[str, FolderView] = field(default_factory=dict)
    files: list[tuple[str, Card]] = field(default_factory=list)
    """A summary of many files stands in their folder as one."""

    def cards(self) -> Iterator[Card]:
        for folder in self.folders.values():
            yield from folder.cards()
        yield from (card for _, card in self.files)

    @property
    def rank(self) -> tuple[bool, ...]:
        return min(card.rank for card in self.cards())

    @property
    def lines(self) -> list[tuple[str, FolderView | Card]]:
        """Alarms and data first, as the cards are."""
        lines: list[tuple[str, FolderView | Card]] = [*self.folders.items(), *self.files]
        return sorted(lines, key=lambda line: (line[1].rank, line[0]))

    @property
    def size(self) -> int:
        """How many changes the folder holds, counting each file of a summary."""
        return sum(len(card.entry.covers) or 1 for card in self.cards())

    @property
    def alarms(self) -> int:
        return sum(card.entry.alarming for card in self.cards())


def of(cards: Iterable[Card]) -> FolderView:
    """A claim has no path, so the files that it covers stand for it."""
    root = FolderView()
    for card in (c for top in cards for c in ([top] if top.entry.path else top.members)):
        *above, name = card.entry.path.rstrip("/").split("/")
        folder = root
        for segment in above:
            folder = folder.folders.setdefault(paths.name(segment), FolderView())
        folder.files.append((paths.name(name) + "/" * card.entry.path.endswith("/"), card))
    return _shortened(root)


def _shortened(folder: FolderView) -> FolderView:
    """A folder that holds only one thing shares that thing's line."""
    short = FolderView(files=list(folder.files))
    for name, inner in ((name, _shortened(inner)) for name, inner in folder.folders.items()):
        if len(inner.files) + len(inner.folders) > 1:
            short.folders[name] = inner
        else:
            short.folders |= {f"{name}/{own}": only for own, only in inner.folders.items()}
            short.files += [(f"{name}/{own}", card) for own, card in inner.files]
    return short
