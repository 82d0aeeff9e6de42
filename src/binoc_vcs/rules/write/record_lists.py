"""Find the records that two versions of a document hold, and read them as tables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.parse import records as parsed
from binoc_vcs.sdk.data import Table, documents, records
from binoc_vcs.sdk.data.documents import Element

Place = tuple[str, ...]
"""The names that lead from the root of a document to a value."""
_MAX_TABLES = 8
"""A document in which more lists than this changed is told by path, to keep its headline short."""


@frozen
class RecordList:
    """The records at one place in both versions."""

    place: Place
    versions: tuple[Any, Any]
    named_by_data: bool
    """Whether its name is that of a group of records, and so may be a value."""
    rest: tuple[Any, Any] = records.PLACEHOLDER, records.PLACEHOLDER
    """What is left at its place in each version, once the records are taken out."""
    former: Place | None = None
    """Its place in the old version, if that is another."""

    @property
    def name(self) -> str:
        return ".".join(self.place)

    def tables(self, format: str) -> tuple[Table, Table]:
        old, new = self.versions
        if isinstance(old, dict):
            return parsed.of_map(old, format), parsed.of_map(new, format)
        lists = _lists_in([*old, *new], ())
        old, new = ([_simple(record, lists, ()) for record in side] for side in self.versions)
        return parsed.of_list(old, format), parsed.of_list(new, format)


def changed(old: Any, new: Any) -> list[RecordList]:
    """Those that differ. A document has none unless one of its lists, changed or not, is large."""
    every = list(_walk(old, new, (), named_by_data=False))
    if not any(len(side) >= records.MANY for found in every for side in found.versions):
        return []
    found = [each for each in every if each.versions[0] != each.versions[1] or each.former]
    return found if len(found) <= _MAX_TABLES else []


def without(value: Any, places: Mapping[Place, Any]) -> Any:
    """A document without the records at some places. Each has what is to stand there instead."""
    if () in places:
        return places[()]
    if not places:
        return value
    if isinstance(value, list):  # the lone child of an XML element
        return [without(value[0], places)]
    rest = type(value)(value)
    for name in dict.fromkeys(place[0] for place in places):
        inside = {place[1:]: left for place, left in places.items() if place[0] == name}
        rest[name] = without(value.get(name), inside)
    if isinstance(value, Element):
        rest.order = [tag for tag in value.order if (tag,) not in places]
    return rest


def grouping(value: Any) -> tuple[Place, dict[str, Any]] | None:
    """The records that a document holds in groups by name, at its root or in one of its fields."""
    inner = value.items() if isinstance(value, dict) else ()
    places = [((), value), *(((name,), group) for name, group in inner)]
    return next(((place, group) for place, group in places if records.is_grouping(group)), None)


def _walk(old: Any, new: Any, place: Place, *, named_by_data: bool) -> Iterator[RecordList]:
    if _are_tables(old, new):
        yield RecordList(place, (old, new), named_by_data)
    elif isinstance(old, dict) and isinstance(new, dict):
        named, others = zip(records.set_apart(old), records.set_apart(new), strict=True)
        if any(others) and _are_tables(*named):
            yield RecordList(place, named, named_by_data, others)
            return
        keyed = any(records.is_grouping(side) or records.is_map(side) for side in (old, new))
        gone, come = _tags_only_in(old, new), _tags_only_in(new, old)
        if len(gone) == len(come) == 1 and _are_tables(*(lists := (old[gone[0]], new[come[0]]))):
            yield RecordList((*place, come[0]), lists, named_by_data, former=(*place, gone[0]))
        # Where one tag gave way to another, its elements may live on, so it is no emptied list.
        one_sided = isinstance(old, Element) and not (gone and come)
        for name in old | new if one_sided else (n for n in new if n in old):
            a, b = old.get(name, []), new.get(name, [])
            if isinstance(old, Element) and isinstance(a, list) and len(a) == len(b) == 1:
                a, b = a[0], b[0]
            yield from _walk(a, b, (*place, str(name)), named_by_data=named_by_data or keyed)


def _tags_only_in(element: Any, other: Any) -> list[str]:
    tags = element.order if isinstance(element, Element) else ()
    return [tag for tag in dict.fromkeys(tags) if tag not in other]


def _are_tables(old: Any, new: Any) -> bool:
    if records.is_list(old) and records.is_list(new):
        every = [*old, *new]
        prose = any(isinstance(r, Element) and "#text" in r and r.order for r in every)
        fields = max(map(len, every), default=0)
        several = max(len(old), len(new)) > 1 and fields > 1
        return several and not prose and all(records.are_alike(side) for side in (old, new) if side)
    if (
        not (isinstance(old, dict) and isinstance(new, dict))
        or max(len(old), len(new)) < records.MANY
    ):
        return False
    kinds = ((records.is_map, dict), (records.is_grouping, list))
    larger, smaller = sorted((old, new), key=len, reverse=True)
    return any(
        test(larger) and all(isinstance(v, kind) for v in smaller.values()) for test, kind in kinds
    )


def _lists_in(elements: Sequence[Any], place: Place) -> set[Place]:
    """The places at which any of these XML elements has several children with one tag."""
    children: dict[str, list[list[Any]]] = {}
    for element in (each for each in elements if isinstance(each, Element)):
        for tag in dict.fromkeys(element.order):
            children.setdefault(tag, []).append(element[tag])
    found = {(*place, tag) for tag, groups in children.items() if max(map(len, groups)) > 1}
    for tag, groups in children.items():
        found |= _lists_in([child for group in groups for child in group], (*place, tag))
    return found


def _simple(value: Any, lists: set[Place], place: Place) -> Any:
    """An XML element as an object. A child is in a list only where some record needs one."""
    if not isinstance(value, Element):
        return value
    if place and value.keys() <= {"#text"}:
        return documents.plain(value)
    fields = {}
    for name, inner in value.items():
        if isinstance(inner, list):
            inner = [_simple(child, lists, (*place, name)) for child in inner]
            inner = inner if (*place, name) in lists else inner[0]
        fields[name] = dict(inner) if isinstance(inner, Element) else inner
    return fields
