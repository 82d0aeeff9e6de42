"""What the examples of several files have in common."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from binoc_vcs.sdk import CELLS, ROWS, Block, Example, Explanation, words

Files = Mapping[str, Explanation]
_FEW = 5
"""Up to this many rows or columns are named in a claim."""
_KINDS = {"rows_added": "added", "rows_removed": "removed", "cells_changed": "changed"}


def with_equal_examples(files: Files) -> list[list[str]]:
    """The paths of files whose examples show the same values in the same places."""
    if len(files) < 2:
        return []
    groups: dict[object, list[list[str]]] = {}
    for path, explanation in files.items():
        # Only files whose values are equal but for outer zeros need to be compared.
        digits = tuple(text.strip("0.") for _, text in _values(explanation) if text)
        candidates = groups.setdefault(digits, [])
        group = next((paths for paths in candidates if _agree(files[paths[0]], explanation)), None)
        if group is None:
            candidates.append(group := [])
        group.append(path)
    return [paths for candidates in groups.values() for paths in candidates]


def who(files: Files) -> Iterator[str]:
    """Name the rows that changed in all the files, or else give one file's as an example."""
    path, first = next(iter(files.items()))
    for block in first.blocks:
        if block.kind not in (ROWS, CELLS) or not block.examples:
            continue
        every = [next((b for b in e.blocks if b.id == block.id), None) for e in files.values()]
        whole = all(other and other.total_count == len(other.examples) for other in every)
        rows, columns, what = _rows(block), _columns(block), _KINDS.get(block.id.rpartition(".")[2])
        if not what:  # the block has an instance of a cause, and not all its rows
            yield f"one such row is {rows[0]} in {path}"
            continue
        if whole and len(rows) <= _FEW and all(other and _rows(other) == rows for other in every):
            said = f"the {what} {'row is' if len(rows) == 1 else 'rows are'} {words.series(rows)}"
        else:
            said = f"one {what} row is {rows[0]} in {path}"
        yield said
        if whole and columns and all(other and _columns(other) == columns for other in every):
            yield f"the changes are in {words.series(map(words.quote, columns), _FEW)}"


def _rows(block: Block) -> list[str]:
    names = (
        e.fields.get("row") if block.kind == CELLS else e.after or e.before for e in block.examples
    )
    return list(dict.fromkeys(map(str, names)))


def _columns(block: Block) -> list[str]:
    return sorted({e.locator["column"] for e in block.examples if "column" in e.locator})


def _values(explanation: Explanation) -> Iterator[tuple[str, str | None]]:
    """Every text that the examples show, with its column if it is a cell."""
    for block in explanation.blocks:
        for example in block.examples:
            column = example.locator.get("column", "")
            yield from ((column, version) for version in (example.before, example.after))
            yield from ((name, str(cell)) for name, cell in example.fields.items())


def _agree(one: Explanation, other: Explanation) -> bool:
    def places(explanation: Explanation) -> list[object]:
        return [(b.id, b.total_count, list(map(place, b.examples))) for b in explanation.blocks]

    def place(example: Example) -> object:
        return example.locator, list(example.fields)

    def equal(column: str, ours: str | None, theirs: str | None) -> bool:
        if ours == theirs:
            return True
        from binoc_vcs.tables.read import conversions  # numpy is slow to import

        return conversions.same_value(column, (ours, theirs), (one.types, other.types))

    return places(one) == places(other) and all(
        equal(column, ours, theirs)
        for (column, ours), (_, theirs) in zip(_values(one), _values(other), strict=True)
    )
