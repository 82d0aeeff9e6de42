"""One claim for a change that was made to many files."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from binoc_vcs.sdk import Claim, Descriptor, Edit, Explanation, words

Covered = dict[str, list[Edit]]
_STRUCTURAL = (
    "form.",
    "tabular.add_columns",
    "tabular.remove_columns",
    "tabular.rename_columns",
    "tabular.reorder_columns",
    "tabular.retype_columns",
)
_MANY = 3
_MANY_ALIKE = 10
"""From this many files on, equal counts are said once, though the values in each differ."""


class SameChange:
    descriptor = Descriptor(name="binoc.compact.same_change")

    def claim(self, explanations: Mapping[str, Explanation]) -> Iterator[tuple[Claim, Covered]]:
        rest = {path: e for path, e in explanations.items() if _is_edit(e)}
        for find in (_copies, _alike, _shared_structure):
            for claim, covered in list(find(rest)):
                yield claim, covered
                for path in covered:
                    rest.pop(path, None)


def _copies(files: Mapping[str, Explanation]) -> Iterator[tuple[Claim, Covered]]:
    """Files with the same edits and the same examples, as CSV and JSON copies have."""
    shown = {path: e for path, e in files.items() if "table" in e.details or e.blocks}
    for covered in _grouped(shown, lambda e: (_key(e.edits), _examples(e))):
        first = next(iter(covered))
        # Many files with no examples to share are better served by the other claims.
        if len(covered) == 2 or (len(covered) > 2 and files[first].blocks):
            yield _claim(covered, example=first), covered


def _alike(files: Mapping[str, Explanation]) -> Iterator[tuple[Claim, Covered]]:
    """Many files with one headline."""
    for covered in _grouped(files, lambda e: tuple(d.summary for d in e.edits if d.headline)):
        if len(covered) >= _MANY_ALIKE:
            yield _claim(covered), covered


def _shared_structure(files: Mapping[str, Explanation]) -> Iterator[tuple[Claim, Covered]]:
    """A change of columns or of form that several files have, whatever else each has."""
    shared: dict[str, Covered] = {}
    for path, explanation in files.items():
        for edit in explanation.edits:
            if edit.verb.startswith(_STRUCTURAL) and edit.verb != "form.only":
                shared.setdefault(_key([edit]), {})[path] = [edit]
    together: dict[tuple[str, ...], Covered] = {}
    for covered in shared.values():
        for path, edits in covered.items():
            together.setdefault(tuple(covered), {}).setdefault(path, []).extend(edits)
    return ((_claim(covered), covered) for covered in together.values() if len(covered) >= _MANY)


def _grouped(
    files: Mapping[str, Explanation], sameness: Callable[[Explanation], object]
) -> list[Covered]:
    groups: dict[object, Covered] = {}
    for path, explanation in files.items():
        groups.setdefault(sameness(explanation), {})[path] = list(explanation.edits)
    return list(groups.values())


def _is_edit(explanation: Explanation) -> bool:
    """Not a file that came or went, and nothing that needs a look of its own."""
    whole = any(
        edit.claimed or edit.verb.startswith(("item.", "content.")) for edit in explanation.edits
    )
    return not whole and all(d.severity == "suggestion" for d in explanation.diagnostics)


def _examples(explanation: Explanation) -> str:
    """As text in which the 3.50 of a CSV file equals the 3.5 of its JSON copy."""
    return re.sub(r"\.0+\b|(\.\d*[1-9])0+\b", r"\1", repr(explanation.blocks))


def _key(edits: Sequence[Edit]) -> str:
    return json.dumps([(edit.verb, edit.summary, edit.params) for edit in edits], default=str)


def _claim(covered: Covered, example: str | None = None) -> Claim:
    edits = next(iter(covered.values()))
    said = "; ".join(edit.summary for edit in edits if edit.headline)
    where = words.series(covered, 3)
    where = f"both {where}" if len(covered) == 2 else f"each of {len(covered):,} files ({where})"
    params = {"paths": list(covered)} | ({"example": example} if example else {})
    return Claim("binoc.same_change", f"In {where}: {said}", params)
