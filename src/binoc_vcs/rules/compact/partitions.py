"""One claim for a split or a merge."""

from collections.abc import Iterator, Mapping, Sequence

from binoc_vcs.sdk import Claim, Descriptor, Edit, Explanation, words


class Partitions:
    descriptor = Descriptor(name="binoc.compact.partitions")

    def claim(
        self, explanations: Mapping[str, Explanation]
    ) -> Iterator[tuple[Claim, Mapping[str, Sequence[Edit]]]]:
        splits: dict[str, dict[str, list[Edit]]] = {}
        for path, explanation in explanations.items():
            for edit in explanation.edits:
                if edit.verb == "tabular.split_from":
                    splits.setdefault(edit.params["from"], {})[path] = [edit]
                elif edit.verb == "tabular.merged_from":
                    parts, rows = edit.params["from"], edit.params["rows"]
                    summary = f"{words.series(parts)} were merged into {path} {_kept(rows)}"
                    yield _claim("merge", summary, parts, path, rows, [path]), {path: [edit]}
        for whole, covered in splits.items():
            rows = sum(edit.params["rows"] for [edit] in covered.values())
            summary = f"{whole} was split into {words.series(covered)} {_kept(rows)}"
            yield _claim("split", summary, whole, list(covered), rows, list(covered)), covered


def _kept(rows: int) -> str:
    return f"({words.count(rows, 'row')}, none changed)"


def _claim(
    kind: str, summary: str, old: Sequence[str], new: Sequence[str], rows: int, paths: list[str]
) -> Claim:
    parts = len(new if kind == "split" else old)
    params = {
        "covered": rows,
        "from": old,
        "parts": parts,
        "paths": paths,
        "residual": 0,
        "to": new,
    }
    return Claim(f"binoc.tabular_{kind}", summary, params)
