"""The sentence or two that open a release, in plain text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from binoc_vcs.changeset.statements import Statement
from binoc_vcs.renderers import folders
from binoc_vcs.renderers.changelog.stories import BREAKING, NAMING, WARNINGS, Story
from binoc_vcs.sdk import words

NO_CHANGE = "No data changes."
_NAMES = 3
"""Up to this many columns, fields or files are named."""
_SHORT = 120
"""A first clause that is shorter than this leaves room to tell of a second file."""
_QUOTED_CHARS = 160
_COUNTS = 8
"""More than there are kinds of count, so that none is left out."""
_DEEDS = {"add": "added", "copy": "added", "remove": "removed", "move": "moved"}


def of(stories: Sequence[Story]) -> str:
    """What changed most, and then what a user of the data must know before relying on it."""
    if not stories:
        return NO_CHANGE
    gist = _gist(stories)
    return f"{gist} {_caution(stories, gist)}".rstrip()


def _gist(stories: Sequence[Story]) -> str:
    """A clause for the weightiest story, perhaps one for the next, and a count of the others."""
    first, *rest = (story for story in stories if not story.source)
    clauses = [_counted(first) or _in_its_words(first)]
    if rest and len(clauses[0]) < _SHORT and (second := _counted(rest[0])):
        clauses.append(second)
        rest = rest[1:]
    told = {path for story in stories[: len(clauses)] for path in story.files}
    deeds = {p: _DEEDS.get(s.action, "changed") for s in rest for p in s.files if p not in told}
    with_folders = any(story.node and story.node.item_type == "directory" for story in rest)
    noun = "other item" if with_folders else "other file"
    counts = [
        f"{count:,} {deed}" if n else f"{_were(count, noun)} {deed}"
        for n, (deed, count) in enumerate(Counter(deeds.values()).most_common())
    ]
    return "; ".join(filter(None, [*clauses, words.series(counts)])) + "."


def _were(count: int, noun: str) -> str:
    return f"{words.count(count, noun)} {'was' if count == 1 else 'were'}"


def _counted(story: Story) -> str:
    """A clause on what came, went or moved, or on a table's counts. Else it is empty."""
    if not (node := story.node):
        return ""
    subject, details, several = words.series(story.paths, _NAMES), node.details, story.paths[1:]
    if story.action in ("add", "remove"):
        rows = f" ({words.count(details['rows'], 'row')})" if "rows" in details else ""
        return f"{subject} {'were' if several else 'was'} {_DEEDS[story.action]}{rows}"
    if not several and (origin := folders.source(node)):
        return f"{subject} was {'moved' if node.action == 'move' else 'copied'} from {origin}"
    if "table" in details and story.action == "modify" and "binoc.reshaped" not in story.tags:
        counts = words.series(_counts(details["table"], [said for _, said in story.said]), _COUNTS)
        return counts and f"{subject} {'each have' if several else 'has'} {counts}"
    return ""


def _in_its_words(story: Story) -> str:
    said = _quoted(story, [s for _, s in story.said if s.headline] or [s for _, s in story.said])
    return f"In {words.series(story.paths, _NAMES)}: {said}" if story.paths else said


def _counts(table: Mapping[str, Any], said: Sequence[Statement]) -> Iterator[str]:
    nested = [s for s in said if s.verb.endswith("_fields") and s.headline]
    fields = [path for s in nested if s.verb == "tabular.add_fields" for path in s.params["paths"]]
    for noun, names in (("column", table["columns_added"]), ("field", fields)):
        if names:
            yield f"{words.count(len(names), noun)} added ({words.series(names, _NAMES + 1)})"
    header_came_or_went = any(s.verb.endswith(("_header", "_first_row")) for s in said)
    for deed in ("removed", "renamed"):
        if (columns := table[f"columns_{deed}"]) and not header_came_or_went:
            yield f"{words.count(len(columns), 'column')} {deed}"
    for deed in ("added", "removed"):
        if rows := table[f"rows_{deed}"]:
            yield f"{words.count(rows, 'row')} {deed}"
    if nested:  # a row that only gained such a field would count as edited
        yield from (s.text for s in said if s.verb == "tabular.edit_cells")
    elif table["rows_modified"]:
        yield f"{words.count(table['rows_modified'], 'row')} edited"


def _caution(stories: Sequence[Story], gist: str) -> str:
    """The first breaking change and the first warning, and how many more places have any."""
    clauses = []
    for heading, verb in ((BREAKING, "breaks compatibility"), (WARNINGS, "needs care")):
        found = [(story, [s for h, s in story.said if h == heading]) for story in stories]
        if found := [(story, said) for story, said in found if said]:
            (story, said), others = found[0], len(found) - 1
            where = f" in {words.series(story.paths or story.files, _NAMES) or 'the data'}"
            what = _quoted(story, said[:1])
            elsewhere = f" and in {words.count(others, 'other place')}" if others else ""
            what = "" if what in gist else f" ({what})"
            clauses.append(f"{verb}{where}{what}{elsewhere}")
    return f"This release {', and '.join(clauses)}." if clauses else ""


def _quoted(story: Story, said: Sequence[Statement]) -> str:
    """A long text is cut between clauses. A claim may open with a path, so it keeps its case."""
    texts = (s.text for s in said if s.verb != NAMING)
    text = "; ".join(map(words.clause, texts) if story.paths else texts)
    if len(text) <= _QUOTED_CHARS:
        return text
    start = text[:_QUOTED_CHARS]
    end = next((start.rfind(mark) for mark in ("; ", ", ", " ") if mark in start), len(start))
    return f"{start[:end]}, and more"
