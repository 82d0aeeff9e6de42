"""Tables that need no reader: parts of a file that is already open, and empty files."""

from binoc_vcs.rules.parse import columnar, delimited, json, records, stats
from binoc_vcs.sdk import Artifact, Context, Descriptor, Node
from binoc_vcs.sdk.data import TABLE, Table, TablePart

NO_TABLE = Table(columns=(), read=list, format="empty file")


class Parts:
    descriptor = Descriptor(name="binoc.parse.part", kinds=("part",), formats=(TABLE,))

    def parse(self, node: Node, context: Context) -> Artifact | None:
        if not isinstance(node.item, TablePart):
            return None
        return Artifact(TABLE, self.descriptor.name, node.item.table(node, context))


class EmptyFile:
    """Reads a file of zero bytes as a table without rows, so that it counts as emptied."""

    descriptor = Descriptor(
        name="binoc.parse.empty",
        suffixes=(
            *delimited.SUFFIXES,
            *columnar.SUFFIXES,
            *stats.SUFFIXES,
            *records.SUFFIXES,
            *json.LINE_SUFFIXES,
        ),
        formats=(TABLE,),
    )

    def parse(self, node: Node, context: Context) -> Artifact | None:
        if node.item.size() != 0:
            return None
        return Artifact(TABLE, self.descriptor.name, NO_TABLE, data=False)
