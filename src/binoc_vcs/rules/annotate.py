"""Tags and actions that follow from a whole node."""

from binoc_vcs.changeset.model import DiffNode, has_error
from binoc_vcs.rules.parse import columnar, delimited, json, stats
from binoc_vcs.sdk import Descriptor, Hints, words

_TABLES = (*delimited.SUFFIXES, *columnar.SUFFIXES, *stats.SUFFIXES, *json.LINE_SUFFIXES)
_CONTAINERS = ("directory", "archive")


class Moves:
    descriptor = Descriptor(name="binoc.annotate.moves")

    def annotate(self, node: DiffNode) -> Hints | None:
        if node.action == "copy":
            return Hints(tags=words.tags("copy"))
        if node.action != "move" or "binoc.tabular_merge" in node.tags:
            return None
        tags = words.tags("move")
        if any(edit["verb"] != "split.overlap" for edit in node.details.get("edits", ())):
            tags |= words.tags("move.modified", "content-changed")
        if node.item_type in _CONTAINERS or node.children:
            tags |= words.tags("folder-move")
        return Hints(tags=tags)


class Removals:
    """A table that went. One shard of a table is none, and a table that was not read may be."""

    descriptor = Descriptor(name="binoc.annotate.removals")

    def annotate(self, node: DiffNode) -> Hints | None:
        if node.action != "remove" or node.in_set:
            return None
        by_name = has_error(node.diagnostics) and node.path.lower().endswith(_TABLES)
        return (
            Hints(tags=words.tags("table-removed"))
            if node.item_type == "tabular" or by_name
            else None
        )


class Reorders:
    """A table whose columns changed places, and nothing else."""

    descriptor = Descriptor(name="binoc.annotate.reorders")

    def annotate(self, node: DiffNode) -> Hints | None:
        verbs = {
            edit["verb"]
            for edit in node.details.get("edits", ())
            if not edit["verb"].startswith("form.")
        }
        pure = verbs and verbs <= {"tabular.reorder_columns", "tabular.move_column"}
        return Hints(action="reorder") if pure and node.action == "modify" else None
