"""Tags and actions that follow from a whole node."""

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.sdk import Descriptor, Hints, words

_CONTAINERS = ("directory", "archive")


class Moves:
    descriptor = Descriptor(name="binoc.annotate.moves")

    def annotate(self, node: DiffNode) -> Hints | None:
        if node.action == "copy":
            return Hints(tags=words.tags("copy"))
        if node.action != "move" or "binoc.tabular_merge" in node.tags:
            return None
        edited = ["move.modified", "content-changed"] * ("edits" in node.details)
        container = ["folder-move"] * (node.item_type in _CONTAINERS or bool(node.children))
        return Hints(tags=words.tags("move", *edited, *container))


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
