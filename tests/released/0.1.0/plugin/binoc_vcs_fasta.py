"""A complete rule pack: a parser, and a writer with its own verbs, tags and extract aspect."""

from binoc_vcs import sdk

FORMAT = "fasta.sequences.v1"
Sequences = dict[str, str]


class Parser:
    descriptor = sdk.Descriptor(
        name="fasta.parse", suffixes=(".fasta", ".fa"), formats=(FORMAT,), data=True
    )

    def parse(self, node: sdk.Node, context: sdk.Context) -> sdk.Artifact:
        preamble, *records = ("\n" + node.item.read().decode()).split("\n>")
        if preamble.strip():
            raise sdk.UnreadableError("it does not start with a '>' line")
        lines = [record.splitlines() for record in records]
        sequences = {name.strip(): "".join(rest) for name, *rest in lines}
        if len(sequences) < len(records):
            raise sdk.UnreadableError("two sequences have the same name")
        return sdk.Artifact(FORMAT, self.descriptor.name, sequences)


class Writer:
    descriptor = sdk.Descriptor(name="fasta.write", formats=(FORMAT,), aspects=("sequences_added",))

    def write(self, pair: sdk.Pair, context: sdk.Context) -> sdk.Explanation | None:
        old, new = _sequences(pair.left, context), _sequences(pair.right, context)
        changed = [name for name in old | new if old.get(name) != new.get(name)]
        if not changed:
            return None  # only the layout differs, which the text writer can explain
        groups = {
            "added": [name for name in changed if name not in old],
            "removed": [name for name in changed if name not in new],
            "edited": [name for name in changed if name in old and name in new],
        }
        edits = tuple(
            sdk.Edit(
                f"fasta.{what}",
                f"{sdk.count(len(names), 'sequence')} {what}",
                {"count": len(names)},
                frozenset([f"fasta.sequence-{what}"]),
            )
            for what, names in groups.items()
            if names
        )
        examples = tuple(
            sdk.Example({"at": name}, old.get(name), new.get(name))
            for name in changed[: sdk.MAX_EXAMPLES]
        )
        block = sdk.Block("sequences", sdk.VALUES, "Sequences", len(changed), examples)
        return sdk.Explanation(
            "fasta", edits, blocks=(block,) if context.shows_values(pair) else ()
        )

    def extract(self, pair: sdk.Pair, aspect: str, context: sdk.Context) -> sdk.Extracted:
        old, new = _sequences(pair.left, context), _sequences(pair.right, context)
        return (f">{name}\n{bases}\n".encode() for name, bases in new.items() if name not in old)


def _sequences(node: sdk.Node | None, context: sdk.Context) -> Sequences:
    artifact = context.artifact(node, FORMAT) if node else None
    return artifact.value if artifact else {}


PACK = sdk.Pack(name="fasta", version="1.0", parse=[Parser()], write=[Writer()])
