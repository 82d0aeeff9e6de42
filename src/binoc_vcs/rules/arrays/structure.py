"""The edits to what an array file holds: its variables, types, links and attributes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sized
from typing import Any

from binoc_vcs.rules.arrays import values
from binoc_vcs.rules.arrays.lists import MAX_NAMES, bounded, names, of
from binoc_vcs.rules.arrays.model import field_name, type_name
from binoc_vcs.rules.arrays.variables import Versions
from binoc_vcs.rules.write.values import Changes
from binoc_vcs.sdk import Edit, words


def membership(versions: Versions) -> Iterator[Edit]:
    """The variables, and the fields of structured ones, that came, went or got another name."""
    old, new, renamed = versions.old.variables, versions.new.variables, versions.renamed
    if renamed:
        changes = (f"{words.quote(a)} → {words.quote(b)}" for a, b in renamed.items())
        summary = f"{_counted(renamed, 'variable')} renamed: {words.series(changes, MAX_NAMES)}"
        tags = words.tags("column-rename", "schema-change")
        yield Edit("array.rename_variables", summary, {"renamed": renamed}, tags)
    shared = versions.shared
    for side, (verb, said, tag) in enumerate(
        [("remove", "removed", "column-removal"), ("add", "added", "column-addition")]
    ):
        variables = [n for n in (old, new)[side] if renamed.get(n, n) not in shared]
        fields = [
            field_name(name, path)
            for name, pair in shared.items()
            for path in pair[side].fields
            if path not in pair[1 - side].fields and all(each.dtype.names for each in pair)
        ]
        for noun, found in (("variable", variables), ("field", fields)):
            if found:
                summary = f"{_counted(found, noun)} {said}: {names(found)}"
                tags = words.tags(tag, "schema-change")
                yield Edit(f"array.{verb}_{noun}s", summary, {"names": found}, tags)


def types(versions: Versions) -> list[Edit]:
    alike: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
    for name, (old, new) in versions.shared.items():
        comparable = values.comparable(old, new)
        for path in (path for path in new.fields if path in old.fields):
            before, after = type_name(old.fields[path]), type_name(new.fields[path])
            alike[before, after, path in comparable].append(field_name(name, path))
        if bool(old.dtype.names) != bool(new.dtype.names):
            alike[type_name(old.dtype), type_name(new.dtype), False].append(name)
    edits = [
        Edit(
            "array.retype",
            f"type{of('of', found)} changed from {before} to {after}"
            + ("" if compared else " (values not compared)"),
            {"names": found, "from": before, "to": after},
            words.tags("column-type-change", "schema-change"),
        )
        for (before, after, compared), found in alike.items()
        if before != after
    ]
    return bounded(edits, "types changed")


def links(versions: Versions, *, shown: bool) -> list[Edit]:
    old, new, edits = versions.old.links, versions.new.links, []
    for name in sorted(old.keys() | new.keys()):
        targets = [side[name] for side in (old, new) if name in side]
        if len(set(targets)) == len(targets):
            change = "added" if name not in old else "changed" if name in new else "removed"
            where = f" ({' → '.join(map(words.quote, targets))}, not followed)" if shown else ""
            summary, params = (
                f"link {words.quote(name)} {change}{where}",
                {"change": change, "name": name},
            )
            edits.append(Edit("array.link", summary, params, words.tags("schema-change")))
    return bounded(edits, "links changed")


def attributes(versions: Versions) -> Changes:
    """Those of the file, its groups and the variables that both versions have."""
    found, old, new = Changes(), versions.old.groups, versions.new.groups
    for path in sorted(old.keys() | new.keys()):
        if (path in old and path in new) or not _has_variables(versions, path):
            found.compare(path or "$", *(_document(side.get(path)) for side in (old, new)))
    for name, (before, after) in versions.shared.items():
        found.compare(name, _document(before.attributes), _document(after.attributes))
        if sorted(before.dimensions) != sorted(after.dimensions):
            found.compare(
                f"dimensions of {name}", *(", ".join(v.dimensions) for v in (before, after))
            )
    return found


def _has_variables(versions: Versions, group: str) -> bool:
    every = (*versions.old.variables, *versions.new.variables)
    return bool(group) and any(name.startswith(f"{group}/") for name in every)


def _document(attributes: Mapping[str, Any] | None) -> Any:
    return values.attribute(dict(attributes or {}))


def _counted(found: Sized, noun: str) -> str:
    return noun if len(found) == 1 else words.count(len(found), noun)
