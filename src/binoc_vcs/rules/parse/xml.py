"""XML documents. External entities are never loaded, and expat bounds the internal ones."""

from __future__ import annotations

import codecs
import io
import re
from typing import TYPE_CHECKING, Any

from binoc_vcs.frozen import frozen
from binoc_vcs.rules import decoding
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Node,
    TooLargeError,
    UnreadableError,
    UnsupportedError,
)
from binoc_vcs.sdk.data import DOCUMENT, documents
from binoc_vcs.sdk.data.capacity import Footprint
from binoc_vcs.sdk.data.records import are_plenty_in
from binoc_vcs.sdk.data.semantics import capacity_in

if TYPE_CHECKING:
    from xml.etree import ElementTree

_XML = "http://www.w3.org/XML/1998/namespace"
_SPACE = " \t\r\n"
_CHILD = "…"
"""Stands for a child element within its parent's text."""
_DECLARED = re.compile(rb"""<\?xml[^>]*?\sencoding\s*=\s*["']([\w.:-]+)["']""")
_EBCDIC = "<?xml".encode("cp037")
_ALIASES = {"windows-31j": "cp932", "x-sjis": "cp932", "windows-874": "cp874"}
_SUPERSETS = {"shift_jis": "cp932", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949"}
"""What Windows writes when it declares each of these encodings."""
_FOOTPRINT = Footprint(4, 350, (b"<", b"="))
_PREFIXED = re.compile(r"([\w.-]+):[\w.-]+")


class Xml:
    descriptor = Descriptor(
        name="binoc.parse.xml",
        suffixes=(".xml", ".kml", ".gpx", ".rdf", ".xsd"),
        formats=(DOCUMENT,),
    )

    def parse(self, node: Node, context: Context) -> Artifact | None:
        if node.item.size() == 0:
            return None
        capacity_in(context).check_whole(node.item, _FOOTPRINT)
        value = _document(node.item.read())
        is_data = any(map(are_plenty_in, value.values())) and not node.item.name.endswith(".xsd")
        return Artifact(DOCUMENT, self.descriptor.name, value, data=is_data)


def _decoded(data: bytes) -> str:
    """Decode as the BOM or else the declaration says. expat knows few encodings itself."""
    found = _DECLARED.match(data.decode("cp037").encode() if data.startswith(_EBCDIC) else data)
    declared = found[1].decode() if found else "UTF-8"
    try:
        codec = codecs.lookup(_ALIASES.get(declared.lower(), declared)).name
        if codec.startswith("utf-16"):  # the declaration itself shows that it is not
            codec, declared = "utf-8", "UTF-8"
        if wide := decoding.wide_codec(data[: decoding.START]):
            codec, declared = wide, wide.upper()
        try:
            return data.decode(codec).removeprefix("\ufeff")
        except UnicodeError:
            return data.decode(_SUPERSETS.get(codec, codec))
    except LookupError as error:
        raise UnsupportedError(f"its encoding, {declared}, is not known") from error
    except UnicodeError as error:
        raise DamagedError(f"it is not valid {declared}, which is its XML encoding") from error


def _document(data: bytes) -> dict[str, Any]:
    from xml.etree import ElementTree

    text = _decoded(data)
    prefixes: dict[str, set[str]] = {}
    instructions = []
    parser: Any = ElementTree.iterparse(io.StringIO(text), ("start-ns", "pi"))
    try:
        for event, found in parser:
            if event == "pi":
                instructions.append(found.text)
            else:
                prefixes.setdefault(found[0], set()).add(found[1])
    except ElementTree.ParseError as error:
        raise _diagnosed(error, text) from error
    root = _value(parser.root, _Scope())
    # In a value such as type="xs:date", the prefix is part of the meaning.
    for prefix in sorted(_prefixes_in_values(parser.root) & prefixes.keys() if prefixes else ()):
        root[f"@xmlns:{prefix}"] = " ".join(sorted(prefixes[prefix]))
    return {_split(parser.root.tag)[1]: root} | ({"?": instructions} if instructions else {})


def _diagnosed(error: ElementTree.ParseError, text: str) -> UnreadableError:
    if "amplification" in str(error):
        return TooLargeError("its entities expand to many times its size")
    has_dtd = re.search(r"<!DOCTYPE\s+(?!html)[^>]*(SYSTEM|PUBLIC)", text, re.IGNORECASE)
    if has_dtd and "entity" in str(error):
        return UnsupportedError(f"it is not self-contained: it needs another file ({error})")
    return DamagedError(f"it is not valid XML ({error})")


def _prefixes_in_values(root: ElementTree.Element) -> set[str]:
    texts = (text for element in root.iter() for text in (element.text, *element.attrib.values()))
    return {found[1] for text in texts if text and (found := _PREFIXED.fullmatch(text))}


@frozen
class _Scope:
    """What an element inherits from those around it."""

    depth: int = 1
    namespace: str = ""
    preserves_space: bool = False
    within_text: bool = False


def _value(element: ElementTree.Element, outer: _Scope) -> documents.Element:
    if outer.depth > documents.MAX_DEPTH:
        raise TooLargeError(documents.TOO_DEEP)
    attributes = [_attribute(name, text) for name, text in sorted(element.items())]
    value = documents.Element(documents.mapping(attributes))
    namespace = _split(element.tag)[0]
    if namespace != outer.namespace:
        value["@xmlns"] = namespace
    pieces = [element.text or "", *(child.tail or "" for child in element)]
    space = value.get("@xml:space")
    preserves_space = outer.preserves_space if space is None else space == "preserve"
    has_text = outer.within_text or _is_text(pieces)
    if preserves_space:
        text = _CHILD.join(pieces)
    else:
        text = _running_text(pieces, inline=outer.within_text) if has_text else ""
    if text and text != _CHILD * len(element):
        value["#text"] = text
    value.order = [_split(child.tag)[1] for child in element]
    if value.order:
        inner = _Scope(
            depth=outer.depth + 1,
            namespace=namespace,
            preserves_space=preserves_space,
            within_text=has_text,
        )
        for tag, child in zip(value.order, element, strict=True):
            value.setdefault(tag, []).append(_value(child, inner))
    return value


def _attribute(name: str, text: str) -> tuple[str, Any]:
    namespace, local = _split(name)
    if namespace in ("", _XML):
        return f"@xml:{local}" if namespace else f"@{local}", text
    qualified = documents.Element({"#text": text, "@xmlns": namespace})
    qualified.order = []
    return f"@{local}", qualified


def _is_text(pieces: list[str]) -> bool:
    """Whether an element holds text: words, or children that only spaces keep apart on a line."""
    between = "".join(pieces[1:-1])
    spaced = between and "\n" not in between and not (pieces[0] or pieces[-1])
    return bool(spaced) or any(piece.strip(_SPACE) for piece in pieces)


def _running_text(pieces: list[str], *, inline: bool) -> str:
    """Text in which a space beside a tag counts, though not how many spaces or line breaks."""

    def tidied(piece: str) -> str:
        core = piece.strip(_SPACE)
        before, after = (" " * (piece != end(_SPACE)) for end in (piece.lstrip, piece.rstrip))
        return f"{before}{core}{after}" if core else before

    text = _CHILD.join(map(tidied, pieces))
    return text if inline else text.strip(_SPACE)


def _split(name: str) -> tuple[str, str]:
    """The namespace and the local part of a name as ElementTree spells it."""
    namespace, _, local = name.rpartition("}")
    return namespace[1:], local
