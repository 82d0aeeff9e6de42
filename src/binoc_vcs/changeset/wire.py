"""Changesets as JSON, in the shape that binoc 0.2.0 reads and writes."""

import json
from collections.abc import Iterable
from typing import Any

from binoc_vcs.changeset.model import Block, Changeset, Diagnostic, DiffNode
from binoc_vcs.errors import BinocError

Json = dict[str, Any]
FORMAT_KEY = "binoc-vcs.format"
FORMAT = "1"


class NewerFormatError(BinocError):
    """The changeset was written by a later release."""


def dump(changeset: Changeset) -> Json:
    return {
        "from_snapshot": changeset.from_snapshot,
        "to_snapshot": changeset.to_snapshot,
        "claims": [
            _filled(verb=c.verb, params=dict(c.params), summary=_segments(c.summary))
            for c in changeset.claims
        ],
        "root": dump_node(changeset.root),
    } | _filled(
        diagnostics=_dump_diagnostics(changeset.diagnostics),
        metadata=dict(sorted(changeset.metadata.items())),
    )


def dump_node(node: DiffNode) -> Json:
    return {"action": node.action, "item_type": node.item_type, "path": node.path} | _filled(
        sources=[
            {"path": s.path, "side": s.side} | _filled(evidence=s.evidence, action=s.action)
            for s in node.sources
        ],
        summary=_segments(node.summary),
        tags=sorted(node.tags),
        details=dict(node.details),
        annotations=list(node.annotations),
        detail_blocks=[_dump_block(block) for block in node.detail_blocks],
        diagnostics=_dump_diagnostics(node.diagnostics),
        comparator=node.comparator,
        transformed_by=list(node.transformed_by),
        children=[dump_node(child) for child in node.children],
    )


def parse(text: str | bytes, origin: str) -> list[Changeset]:
    """Read one changeset, an array of them, or a bare root node."""
    try:
        data = json.loads(text)
        return [_load(one, origin) for one in (data if isinstance(data, list) else [data])]
    except (ValueError, RecursionError) as error:
        raise BinocError(
            f"{origin} is not a changeset: {error}. Make one with `git binoc-diff --format json`."
        ) from error


def _filled(**fields: Any) -> Json:
    """The format leaves out empty fields."""
    return {name: value for name, value in fields.items() if value}


def _segments(text: str) -> list[Json]:
    return [{"text": text}] if text else []


def _dump_diagnostics(diagnostics: Iterable[Diagnostic]) -> list[Json]:
    return [
        {"severity": d.severity, "code": d.code, "message": _segments(d.message)}
        | _filled(location=d.location)
        for d in diagnostics
    ]


def _dump_block(block: Block) -> Json:
    def preview(value: str | None) -> Json:
        return {} if value is None else {"value": value}

    return _filled(
        id=block.id,
        kind=block.kind,
        label=block.label,
        total_count=block.total_count,
        truncated=block.total_count > len(block.examples),
        examples=[
            _filled(
                locator=dict(e.locator),
                before=preview(e.before),
                after=preview(e.after),
                fields=dict(e.fields),
            )
            for e in block.examples
        ],
        extract=[{"aspect": aspect} for aspect in block.extract],
    )


def _load(data: Any, origin: str) -> Changeset:
    from binoc_vcs.changeset import common_parts
    from binoc_vcs.changeset.schema import validate

    if isinstance(data, dict):
        if "action" in data:
            data = {"from_snapshot": "before", "to_snapshot": "after", "root": data}
        metadata = data.get("metadata")
        format = metadata.get(FORMAT_KEY) if isinstance(metadata, dict) else None
        if isinstance(format, str) and format != FORMAT:
            raise NewerFormatError(
                f"{origin} has changeset format {format}, and this release reads "
                f"format {FORMAT}. Upgrade binoc-vcs."
            )
        common_parts.restore(data)
    return validate(data)
