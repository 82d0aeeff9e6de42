"""XML documents. External entities are never loaded, and expat bounds the internal ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

from binoc_vcs.rules import documents
from binoc_vcs.sdk import Artifact, Context, DamagedError, Descriptor, Node, TooLargeError
from binoc_vcs.sdk.data import DOCUMENT

if TYPE_CHECKING:
    from xml.etree import ElementTree


class Xml:
    descriptor = Descriptor(
        name="binoc.parse.xml",
        suffixes=(".xml", ".kml", ".gpx", ".rdf", ".xsd"),
        formats=(DOCUMENT,),
    )

    def parse(self, node: Node, context: Context) -> Artifact | None:
        from xml.etree import ElementTree

        if node.item.size() == 0:
            return None
        try:
            with node.item.open() as stream:
                root = ElementTree.parse(stream).getroot()
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise DamagedError(f"it is not self-contained, valid XML ({error})") from error
        value = {_local(root.tag): _value(root, "", 1)}
        return Artifact(DOCUMENT, self.descriptor.name, value, data=False)


def _value(element: ElementTree.Element, outer_namespace: str, depth: int) -> documents.Element:
    if depth > documents.MAX_DEPTH:
        raise TooLargeError(documents.TOO_DEEP)
    value = documents.Element(
        documents.mapping([(f"@{_local(k)}", v) for k, v in sorted(element.items())])
    )
    namespace = element.tag.rpartition("}")[0][1:]
    if namespace != outer_namespace:
        value["@xmlns"] = namespace
    pieces = [element.text, *(child.tail for child in element)]
    if value.get("@space") == "preserve":
        value["#text"] = "…".join(piece or "" for piece in pieces)
    elif any(piece and not piece.isspace() for piece in pieces):
        text = "…".join((piece or "").strip() for piece in pieces)  # a mark for each child
        value["#text"] = text
    value.order = [_local(child.tag) for child in element]
    for tag, child in zip(value.order, element, strict=True):
        value.setdefault(tag, []).append(_value(child, namespace, depth + 1))
    return value


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]
