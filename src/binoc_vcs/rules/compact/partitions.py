"""One claim for a split or a merge."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from binoc_vcs.sdk import Claim, Descriptor, Edit, Explanation, words


class Partitions:
    descriptor = Descriptor(name="binoc.compact.partitions")

    def claim(
        self, explanations: Mapping[str, Explanation]
    ) -> Iterator[tuple[Claim, Mapping[str, Sequence[Edit]]]]:
        splits: dict[str, dict[str, list[Edit]]] = {}
        edited: dict[str, Edit] = {}
        for path, explanation in explanations.items():
            for edit in explanation.edits:
                if edit.verb == "tabular.split_from":
                    splits.setdefault(edit.params["from"], {})[path] = [edit]
                elif edit.verb == "tabular.split_into":
                    edited[path] = edit
                elif edit.verb == "tabular.merged_from":
                    parts = edit.params["from"]
                    said = f"{words.series(parts)} were merged into {path}"
                    yield _claim("merge", said, parts, path, [path], edit.params), {path: [edit]}
        for whole, covered in splits.items():
            parts = list(covered)
            counts: Mapping[str, Any] = {"rows": sum(e.params["rows"] for [e] in covered.values())}
            if whole in edited:
                counts, covered = edited[whole].params, {whole: [edited[whole]], **covered}
            said = f"{whole} was split into {words.series(parts)}"
            yield _claim("split", said, whole, parts, list(covered), counts), covered


def _claim(
    kind: str,
    said: str,
    old: Sequence[str],
    new: Sequence[str],
    paths: list[str],
    counts: Mapping[str, Any],
) -> Claim:
    """`residual` counts the rows that came, went or changed on the way."""
    rows, exact = counts["rows"], "residual" not in counts
    params = {
        "covered": counts.get("unchanged", rows),
        "from": old,
        "parts": len(new if kind == "split" else old),
        "paths": paths,
        "residual": counts.get("residual", 0),
        "to": new,
    }
    size = f"{words.count(rows, 'row')}, {'none changed' if exact else 'with other changes'}"
    return Claim(f"binoc.tabular_{kind}", f"{said} ({size})", params)
