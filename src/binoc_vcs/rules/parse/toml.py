"""TOML documents."""

from typing import Any

from binoc_vcs.rules import decoding
from binoc_vcs.sdk import (
    Artifact,
    Context,
    DamagedError,
    Descriptor,
    Node,
    TooLargeError,
)
from binoc_vcs.sdk.data import DOCUMENT, documents
from binoc_vcs.sdk.data.capacity import Footprint
from binoc_vcs.sdk.data.semantics import capacity_in

_FOOTPRINT = Footprint(3, 300, (b"\n", b",", b"[", b"{"))


class Toml:
    descriptor = Descriptor(name="binoc.parse.toml", suffixes=(".toml",), formats=(DOCUMENT,))

    def parse(self, node: Node, context: Context) -> Artifact:
        import tomli

        capacity_in(context).check_whole(node.item, _FOOTPRINT)
        text, _ = decoding.read_text(node.item)
        try:
            value = documents.check_depth(tomli.loads(text, parse_float=documents.Number))
        except tomli.TOMLDecodeError as error:
            raise DamagedError(f"it is not valid TOML: {error}") from error
        except RecursionError as error:
            raise TooLargeError(documents.TOO_DEEP) from error
        return Artifact(DOCUMENT, self.descriptor.name, _with_numbers(value), data=False)


def _with_numbers(value: Any) -> Any:
    """Make integers `Number`s too, since in Python 1 equals True."""
    if isinstance(value, dict):
        return {key: _with_numbers(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_numbers(inner) for inner in value]
    return documents.Number(str(value)) if type(value) is int else value
