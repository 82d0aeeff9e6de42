"""One claim for a change that was made to many files."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence

from binoc_vcs.rules.compact import shared_examples
from binoc_vcs.rules.table import phrases
from binoc_vcs.sdk import Claim, Descriptor, Edit, Explanation, words

Files = Mapping[str, Explanation]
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
"""From this many files on, a change of columns or of form that they share is said once."""
_MANY_ALIKE = 10
"""From this many files on, equal counts are said once, though the values in each differ."""
_MAX_PATHS = 3
"""The files that a claim's sentence names. Its parameters list them all."""


class SameChange:
    descriptor = Descriptor(name="binoc.compact.same_change")

    def claim(self, explanations: Files) -> Iterator[tuple[Claim, Covered]]:
        rest = {path: e for path, e in explanations.items() if _is_edit(e)}
        for find in (_copies, _alike, _shared_structure):
            for claim, covered in list(find(rest)):
                yield claim, covered
                for path in covered:
                    rest.pop(path, None)


def _copies(files: Files) -> Iterator[tuple[Claim, Covered]]:
    """Files with the same edits and the same examples, as CSV and JSON copies have."""
    shown = {path: e for path, e in files.items() if "table" in e.details or e.blocks}
    for group in _grouped(shown, lambda explanation: explanation.edits):
        for paths in shared_examples.with_equal_examples({path: files[path] for path in group}):
            first = files[paths[0]]
            # Many files with no examples to share are better served by the other claims.
            if len(paths) == 2 or (len(paths) > 2 and first.blocks):
                said = [edit.summary for edit in first.edits if edit.headline]
                yield _claim(paths, said, example=paths[0]), _all_edits(files, paths)


def _alike(files: Files) -> Iterator[tuple[Claim, Covered]]:
    """Many files with one headline. The claim adds what else they share, and says who."""
    gists = {path: list(map(phrases.gist, e.edits)) for path, e in files.items()}
    for paths in _grouped(files, lambda e: [phrases.gist(d) for d in e.edits if d.headline]):
        if len(paths) >= _MANY_ALIKE:
            shared = [edit for edit in gists[paths[0]] if all(edit in gists[p] for p in paths)]
            said = [edit.summary for edit in sorted(shared, key=lambda edit: not edit.headline)]
            said += shared_examples.who({path: files[path] for path in paths})
            yield _claim(paths, said), _all_edits(files, paths)


def _shared_structure(files: Files) -> Iterator[tuple[Claim, Covered]]:
    """A change of columns or of form that several files have, whatever else each has."""
    shared: dict[str, Covered] = {}
    for path, explanation in files.items():
        for edit in explanation.edits:
            if edit.verb.startswith(_STRUCTURAL) and edit.verb != "form.only":
                covered = shared.setdefault(_facts([edit]), {})
                if next(iter(covered.values()), [edit]) == [edit]:
                    covered[path] = [edit]
    together: dict[tuple[str, ...], Covered] = {}
    for covered in shared.values():
        for path, edits in covered.items():
            together.setdefault(tuple(covered), {}).setdefault(path, []).extend(edits)
    for paths, covered in together.items():
        if len(paths) >= _MANY:
            yield _claim(paths, [edit.summary for edit in covered[paths[0]]]), covered


def _grouped(files: Files, chosen: Callable[[Explanation], Sequence[Edit]]) -> list[list[str]]:
    """The paths of files whose chosen edits have the same verbs and parameters.

    An edit may say more than its parameters hold, as a plugin's can. A file joins no group whose
    edits are not wholly its own, so that no claim is false of it.
    """
    groups: dict[str, tuple[Sequence[Edit], list[str]]] = {}
    for path, explanation in files.items():
        edits = chosen(explanation)
        first, paths = groups.setdefault(_facts(edits), (edits, []))
        if edits == first:
            paths.append(path)
    return [paths for _, paths in groups.values()]


def _facts(edits: Sequence[Edit]) -> str:
    return json.dumps([(edit.verb, edit.params, sorted(edit.tags)) for edit in edits], default=str)


def _is_edit(explanation: Explanation) -> bool:
    """Whether a file neither came nor went, and has nothing that needs a look of its own."""
    whole = any(
        edit.claimed or edit.verb.startswith(("item.", "content.")) for edit in explanation.edits
    )
    return not whole and all(d.severity == "suggestion" for d in explanation.diagnostics)


def _all_edits(files: Files, paths: Sequence[str]) -> Covered:
    return {path: list(files[path].edits) for path in paths}


def _claim(paths: Sequence[str], said: Sequence[str], example: str | None = None) -> Claim:
    where = words.series(paths, _MAX_PATHS)
    where = f"both {where}" if len(paths) == 2 else f"each of {len(paths):,} files ({where})"
    params = {"paths": list(paths)} | ({"example": example} if example else {})
    return Claim("binoc.same_change", f"In {where}: {'; '.join(said)}", params)
