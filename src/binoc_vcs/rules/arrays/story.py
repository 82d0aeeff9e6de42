"""Explain a pair of array files."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from binoc_vcs.rules.arrays import changes, lists, shapes, structure
from binoc_vcs.rules.arrays.changes import Span, ValueTally
from binoc_vcs.rules.arrays.labels import Labels
from binoc_vcs.rules.arrays.model import ArrayFile, Variable, field_name, shape_text, type_name
from binoc_vcs.rules.arrays.variables import VariableOutcome, Versions
from binoc_vcs.rules.write import form
from binoc_vcs.rules.write.files import came_or_went
from binoc_vcs.sdk import (
    MAX_EXAMPLES,
    VALUES,
    Block,
    Diagnostic,
    Edit,
    Example,
    Explanation,
    Pair,
    words,
)

ITEM_TYPE = "array"
_ALIKE = 1e-4
"""Differences or ratios within this share of each other are one, but for rounding."""
_MAX_CHARS = 200
_BY_CONTENT = Diagnostic(
    "suggestion",
    "binoc.slices_matched",
    "Slices have moved, so a changed one was matched by its place between identical ones",
)


class _Counted(NamedTuple):
    name: str
    variable: Variable
    tally: ValueTally


def alone(pair: Pair, file: ArrayFile) -> Explanation:
    """A file that came or went."""
    if only := file.variables.get(""):
        edit = came_or_went(pair, "array", f"{shape_text(only.shape)} {type_name(only.dtype)}")
    else:
        listed = f": {lists.names(list(file.variables))}" if file.variables else ""
        edit = came_or_went(pair, "file", words.count(len(file.variables), "variable") + listed)
    return Explanation(ITEM_TYPE, (edit,))


def explain(versions: Versions, *, shown: bool) -> Explanation:
    outcomes, labels = list(versions.outcomes()), Labels(versions.new, shown)
    counted = [
        _Counted(field_name(outcome.name, path), outcome.new, tally)
        for outcome in outcomes
        for path, tally in outcome.tallies.items()
    ]
    unread = [outcome for outcome in outcomes if outcome.fate == "unread"]
    edits = [
        *structure.membership(versions),
        *structure.types(versions),
        *shapes.edits(versions, outcomes, shown=shown),
        *_value_edits(counted, labels),
        *structure.links(versions, shown=shown),
    ]
    if unread:
        summary = f"values not compared{lists.of('in', [outcome.name for outcome in unread])}"
        edits.append(Edit("array.unread", summary))
    if _has_values(versions.old) and not _has_values(versions.new):
        edits.append(Edit("array.emptied", "no values are left", tags=words.tags("table-emptied")))
    blocks = [_examples(counted, labels)]
    if (about := structure.attributes(versions)).counts:
        said = (f"{words.count(n, 'attribute')} {kind}" for kind, n in sorted(about.counts.items()))
        tags = words.tags("metadata-change")
        edits.append(Edit("metadata.change", "; ".join(said), dict(about.counts), tags))
        blocks.append(about.block("Attributes"))
    guessed = any(m.basis == "content" and len(m.pairs[0]) for o in outcomes for m in o.axes)
    return Explanation(
        ITEM_TYPE,
        tuple(_with_form(versions, edits)),
        _details(versions, counted, unread),
        tuple(block for block in blocks if shown and block.examples),
        (*_errors(unread), *([_BY_CONTENT] if guessed else [])),
    )


def changed_values(versions: Versions) -> Iterator[Sequence[str]]:
    """Every value that changed, with its index in the new array."""
    yield "variable", "index", "old", "new"
    for outcome in versions.outcomes():
        sides, bounds = (
            (outcome.old, outcome.new),
            versions.bounds(outcome.name, outcome.old, outcome.new),
        )
        changed = any(tally.changed for tally in outcome.tallies.values())
        for batch in changes.batches(*sides, outcome.axes, bounds) if changed else ():
            name = field_name(outcome.name, batch.field)
            for n, index in enumerate(batch.indexes()):
                yield name, ",".join(map(str, index)), batch.old.text(n), batch.new.text(n)


def _has_values(file: ArrayFile) -> bool:
    return bool(file.links) or any(variable.size for variable in file.variables.values())


def _value_edits(counted: Sequence[_Counted], labels: Labels) -> Iterator[Edit]:
    if changed := sorted((c for c in counted if c.tally.changed > c.tally.rounded), key=_weight):
        total = sum(c.tally.changed - c.tally.rounded for c in changed)
        summary = (
            f"{words.count(total, 'value')} changed{lists.of('in', [c.name for c in changed])}"
        )
        yield Edit("array.change_values", summary, {"count": total}, words.tags("cell-change"))
        # Of a single value, its example says it all.
        several = (each for each in changed if _weight(each) < -1 or not labels.shown)
        yield from lists.beneath([_where_and_how(each, labels) for each in several])
    if total := sum(c.tally.rounded for c in counted):
        where = lists.of("in", [c.name for c in counted if c.tally.rounded])
        summary = f"{words.count(total, 'value')} rounded to the new type{where}"
        yield Edit(
            "array.round_values",
            summary,
            {"count": total},
            words.tags("cell-change", "value-rounded"),
        )
    if total := sum(c.tally.tolerated for c in counted):
        summary = (
            f"{words.count(total, 'value')} differ{'s' * (total == 1)} only within the tolerance"
        )
        yield Edit("array.within_tolerance", summary, {"count": total})


def _weight(counted: _Counted) -> int:
    return counted.tally.rounded - counted.tally.changed


def _where_and_how(counted: _Counted, labels: Labels) -> Edit:
    name, variable, tally = counted
    count = tally.changed - tally.rounded
    every = words.count(tally.compared, "value")
    summary = f"{words.quote(name)}: " if name else ""
    summary += (
        f"all {every} changed" if count == tally.compared > 1 else f"{count:,} of {every} changed"
    )
    if region := labels.region(variable, tally.extent):
        summary += f", at {region}"
    if labels.shown and (amount := _amount(tally)):
        summary += f", {amount}"
    for number, said in ((tally.cleared, "became missing"), (tally.filled, "had been missing")):
        summary += f"; {'all' if number == count > 1 else f'{number:,}'} {said}" if number else ""
    return Edit("array.variable", summary, {"name": name, "count": count})


def _amount(tally: ValueTally) -> str:
    """By how much the numbers changed, which is left unsaid if some are infinite."""
    low, high = tally.differences
    if not (math.isfinite(low) and math.isfinite(high)):
        return ""
    if _is_one(tally.differences):
        return f"by {_number(low):+g}"
    if _is_one(tally.ratios):
        return f"by a factor of {_number(tally.ratios[0]):g}" if tally.ratios[0] else "to 0"
    return f"by between {_number(low):+g} and {_number(high):+g}"


def _is_one(span: Span) -> bool:
    """Ratios near 1 are alike only if their distances from it are."""
    low, high = span
    return math.isfinite(low) and high - low <= _ALIKE * min(abs(low), abs(low - 1) or 1)


def _number(number: float) -> float:
    return float(f"{number:.5g}")


def _examples(counted: Sequence[_Counted], labels: Labels) -> Block:
    """The first of each variable come before the second of any."""
    every = [
        (rank, each, example)
        for each in sorted(counted, key=_weight)
        for rank, example in enumerate(each.tally.examples)
    ]
    chosen = sorted(every, key=lambda found: found[0])[: MAX_EXAMPLES if labels.shown else 0]
    examples = tuple(
        Example({"at": labels.value(name, variable, index)}, *words.focus(old, new, _MAX_CHARS))
        for _, (name, variable, _), (index, old, new) in chosen
    )
    total = -sum(map(_weight, counted))
    return Block("array_values", VALUES, "Changed", total, examples, ("cells_changed",))


def _with_form(versions: Versions, edits: list[Edit]) -> list[Edit]:
    """Add a change of format, and say what is known of files in which nothing else changed."""
    old, new = versions.old, versions.new
    forms = form.changes({"format": old.format}, {"format": new.format}, data_changed=bool(edits))
    if edits:
        return [*edits, *forms]
    if not (old.read_whole and new.read_whole):
        return [Edit("form.only", "the file changed, but no value that is read did")]
    return form.only(
        [*forms, *form.changes(_storage(old), _storage(new), data_changed=False)], "data identical"
    )


def _storage(file: ArrayFile) -> dict[str, str]:
    aspects: dict[str, set[str]] = {}
    for variable in file.variables.values():
        for aspect, value in variable.storage.items():
            aspects.setdefault(aspect, set()).add(value)
    return {aspect: " and ".join(sorted(found)) for aspect, found in aspects.items()}


def _details(
    versions: Versions, counted: Sequence[_Counted], unread: Sequence[VariableOutcome]
) -> Mapping[str, object]:
    by_variable = {c.name: c.tally.changed for c in counted if c.tally.changed}
    details: dict[str, object] = {
        "array": {"values_changed": sum(by_variable.values()), "values_by_variable": by_variable}
    }
    if versions.tolerance:
        details["cells_within_tolerance"] = sum(c.tally.tolerated for c in counted)
    sides = {"from": [o.old.unread for o in unread], "to": [o.new.unread for o in unread]}
    if unread:
        details["unread"] = {side: "unsupported" for side, reasons in sides.items() if any(reasons)}
    return details


def _errors(unread: Sequence[VariableOutcome]) -> Iterator[Diagnostic]:
    by_reason: dict[str, list[str]] = {}
    for outcome in unread:
        by_reason.setdefault(outcome.new.unread or outcome.old.unread, []).append(outcome.name)
    for reason, names in by_reason.items():
        message = f"Could not read the values{lists.of('of', names)} (unsupported): {reason}"
        yield Diagnostic("error", "binoc.rule.parse_failed", message)
