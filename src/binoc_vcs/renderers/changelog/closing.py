"""The sentences that close a section: where else the changes are, guesses and omissions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from binoc_vcs.changeset.model import Diagnostic
from binoc_vcs.renderers.changelog.details import within
from binoc_vcs.renderers.changelog.fitting import Fit
from binoc_vcs.renderers.changelog.points import Bullet
from binoc_vcs.renderers.changelog.stories import Stories
from binoc_vcs.sdk import words

_FILES = 3
_WORDINGS = 3
"""One kind of guess, or of copy, is stated in this many wordings. The others are counted."""


def of(stories: Stories, fit: Fit) -> str:
    files = {path for story in stories.told for path in (*story.files, *story.copies)}
    guesses = _guesses(stories.guesses, alone=len(files) == 1)
    sentences = [*_copies(stories), *guesses, *_omissions(fit)]
    return " ".join(f"{sentence}." for sentence in sentences)


def _copies(stories: Stories) -> Iterator[str]:
    copied = [story for story in stories.told if story.copies]
    for story in copied[:_WORDINGS]:
        yield f"The changes to {story.paths[0]} are also in {words.series(story.copies)}"
    if others := copied[_WORDINGS:]:
        yield f"Those to {words.count(len(others), 'more table')} are in exports too"


def _guesses(guesses: Sequence[Diagnostic], *, alone: bool) -> Iterator[str]:
    """Each guess once, with the files that it concerns, unless the section has one file `alone`."""
    kinds: dict[str, dict[str, list[str]]] = {}
    for guess in guesses:
        places = kinds.setdefault(guess.code, {}).setdefault(guess.message, [])
        places += [guess.location] if guess.location else []
    for wordings in kinds.values():
        every = sorted(wordings.items(), key=lambda wording: -len(wording[1]))
        for message, places in every[:_WORDINGS]:
            where = "" if alone else words.series(places, _FILES)
            yield (f"For {where}: {words.clause(message)}" if where else message).rstrip(".")
        if others := sum(len(places) for _, places in every[_WORDINGS:]):
            yield f"Much the same was guessed for {words.count(others, 'more file')}"


def _omissions(fit: Fit) -> Iterator[str]:
    parts = []
    if fit.left_out:
        changes = words.count(len(fit.left_out), "more change")
        if urgent := sum(point.urgent for point in fit.left_out):
            changes += f" ({urgent:,} breaking or with a warning)"
        parts.append(changes + _where(fit.left_out))
    if fit.bare:
        parts.append(f"the details of {words.count(len(fit.bare), 'change')}")
    if parts:
        yield f"Left out for length: {', and '.join(parts)}"


def _where(points: Sequence[Bullet]) -> str:
    files = list(dict.fromkeys(path for point in points for path in point.paths))
    named = all(point.paths for point in points)
    return f", {'to' if named else 'among them those to'} {within(files)}" if files else ""
