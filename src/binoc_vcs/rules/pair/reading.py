"""Reading for the sake of pairing. What cannot be read is no evidence; its writer says why."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from binoc_vcs.errors import stops_the_run
from binoc_vcs.sdk import Node, View
from binoc_vcs.sdk.data import TABLE, Table
from binoc_vcs.sdk.data.artifacts import Cell

_T = TypeVar("_T")


def or_none(read: Callable[[], _T]) -> _T | None:
    try:
        return read()
    except Exception as error:
        if stops_the_run(error):
            raise
        return None


def leaves(view: View) -> tuple[list[Node], list[Node]]:
    """The unpaired files and parts of each side, or none unless both sides have some."""

    def is_leaf(node: Node) -> bool:
        return node.item.kind in ("file", "part") and view.children(node) is None

    old, new = (list(filter(is_leaf, view.unpaired(side))) for side in ("from", "to"))
    return (old, new) if old and new else ([], [])


def table_of(node: Node, view: View) -> Table | None:
    artifact = or_none(lambda: view.artifact(node, TABLE))
    return artifact.value if artifact else None


def batches(table: Table) -> Iterator[Sequence[Sequence[Cell]]]:
    return (batch if isinstance(batch, Sequence) else batch.rows() for batch in table.read())


def has_rows(node: Node, view: View) -> bool | None:
    """None if the node is not a table."""
    table = table_of(node, view)
    return or_none(lambda: any(batches(table))) if table else None
