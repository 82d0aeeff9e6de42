"""Changesets as JSON, in the shape that binoc 0.2.0 reads and writes."""

import json
from collections.abc import Iterable
from typing import Any

from binoc_vcs.changeset.model import (
    NO_CHANGE,
    Block,
    Changeset,
    Claim,
    Diagnostic,
    DiffNode,
    Example,
    Source,
)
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
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else error
        raise BinocError(
            f"{origin} is not a changeset: {cause}. Make one with `git binoc-diff --format json`."
        ) from error


def _filled(**fields: Any) -> Json:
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


def _load(data: Json, origin: str) -> Changeset:
    if "action" in data:
        data = {"from_snapshot": "before", "to_snapshot": "after", "root": data}
    metadata = {key: _string(value) for key, value in (data.get("metadata") or {}).items()}
    if metadata.get(FORMAT_KEY, FORMAT) != FORMAT:
        raise NewerFormatError(
            f"{origin} has changeset format {metadata[FORMAT_KEY]}, and this release reads "
            f"format {FORMAT}. Upgrade binoc-vcs."
        )
    return Changeset(
        _string(data["from_snapshot"]),
        _string(data["to_snapshot"]),
        _load_node(data["root"]) if data.get("root") else NO_CHANGE,
        tuple(
            Claim(_string(c["verb"]), _text(c.get("summary")), dict(c.get("params") or {}))
            for c in data.get("claims") or ()
        ),
        _load_diagnostics(data),
        metadata,
    )


def _load_node(data: Json) -> DiffNode:
    annotations = data.get("annotations") or ()
    if isinstance(annotations, dict):
        annotations = [{"package": "binoc", "key": k, "value": v} for k, v in annotations.items()]
    return DiffNode(
        _string(data["action"]),
        _string(data["item_type"]),
        _string(data["path"]),
        tuple(
            Source(_string(s["path"]), s["side"], s.get("evidence"), s.get("action"))
            for s in data.get("sources") or ()
        ),
        _text(data.get("summary")),
        frozenset(map(_string, data.get("tags") or ())),
        tuple(_load_node(child) for child in data.get("children") or ()),
        dict(data.get("details") or {}),
        tuple({**a, "key": a["key"], "value": a["value"]} for a in annotations),
        tuple(_load_block(block) for block in data.get("detail_blocks") or ()),
        _load_diagnostics(data),
        data.get("comparator"),
        tuple(data.get("transformed_by") or ()),
    )


def _load_block(data: Json) -> Block:
    def value(preview: Json | None) -> str | None:
        found = preview["value"] if preview else None
        return found if found is None or isinstance(found, str) else json.dumps(found)

    examples = tuple(
        Example(
            dict(e.get("locator") or {}),
            value(e.get("before")),
            value(e.get("after")),
            dict(e.get("fields") or {}),
        )
        for e in data.get("examples") or ()
    )
    return Block(
        _string(data["id"]),
        _string(data["kind"]),
        _string(data.get("label") or ""),
        int(data.get("total_count") or len(examples)),
        examples,
        tuple(hint["aspect"] for hint in data.get("extract") or ()),
    )


def _load_diagnostics(data: Json) -> tuple[Diagnostic, ...]:
    return tuple(
        Diagnostic(d["severity"], _string(d["code"]), _text(d["message"]), d.get("location"))
        for d in data.get("diagnostics") or ()
    )


def _text(segments: str | list[Json] | None) -> str:
    if isinstance(segments, str):
        return segments
    return "".join(
        segment["path"]["value"] if "path" in segment else "".join(map(str, segment.values()))
        for segment in segments or ()
    )


def _string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} should be a string")
    return value
