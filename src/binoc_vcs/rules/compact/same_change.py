"""One claim for a change that was made to many files."""

import json
from collections.abc import Iterator, Mapping, Sequence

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
        copies: dict[object, Covered] = {}
        for path, explanation in rest.items():
            if "table" in explanation.details:
                examples = repr(explanation.blocks)
                copies.setdefault((_key(explanation.edits), examples), {})[path] = list(
                    explanation.edits
                )
        for covered in copies.values():
            # Many files with no examples to share are better served by the claims below.
            if len(covered) == 2 or (len(covered) > 2 and explanations[min(covered)].blocks):
                yield _claim(covered, example=next(iter(covered))), covered
                rest = {path: e for path, e in rest.items() if path not in covered}

        alike: dict[object, Covered] = {}
        for path, explanation in rest.items():
            headline = tuple(edit.summary for edit in explanation.edits if edit.headline)
            alike.setdefault(headline, {})[path] = list(explanation.edits)
        for covered in alike.values():
            if len(covered) >= _MANY_ALIKE:
                yield _claim(covered), covered
                rest = {path: e for path, e in rest.items() if path not in covered}

        shared: dict[object, Covered] = {}
        for path, explanation in rest.items():
            for edit in explanation.edits:
                if edit.verb.startswith(_STRUCTURAL) and edit.verb != "form.only":
                    shared.setdefault(_key([edit]), {})[path] = [edit]
        together: dict[object, Covered] = {}
        for covered in shared.values():
            for path, edits in covered.items() if len(covered) >= _MANY else ():
                together.setdefault(tuple(covered), {}).setdefault(path, []).extend(edits)
        for covered in together.values():
            yield _claim(covered), covered


def _is_edit(explanation: Explanation) -> bool:
    """Not a file that came or went, and nothing that needs a look of its own."""
    whole = any(
        edit.claimed or edit.verb.startswith(("item.", "content.")) for edit in explanation.edits
    )
    return not whole and all(d.severity == "suggestion" for d in explanation.diagnostics)


def _key(edits: Sequence[Edit]) -> str:
    return json.dumps([(edit.verb, edit.summary, edit.params) for edit in edits], default=str)


def _claim(covered: Covered, example: str | None = None) -> Claim:
    edits = next(iter(covered.values()))
    said = "; ".join(edit.summary for edit in edits if edit.headline)
    where = words.series(covered, 3)
    where = f"both {where}" if len(covered) == 2 else f"each of {len(covered):,} files ({where})"
    params = {"paths": list(covered)} | ({"example": example} if example else {})
    return Claim("binoc.same_change", f"In {where}: {said}", params)
