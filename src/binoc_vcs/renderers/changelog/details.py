"""The lines beneath a point, which say in which rows and fields something changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.changeset.statements import Statement
from binoc_vcs.frozen import frozen
from binoc_vcs.renderers import examples, wording
from binoc_vcs.renderers.changelog.fields import FieldNews
from binoc_vcs.sdk import FACTS, ROWS, Block, Example, Report, words

LINE_CHARS = 360
"""About four lines as a forge shows them. Lists of names and values are cut to this."""
_MANY_ROWS = 3
"""A field that changed in this many rows has a line of its own. The others go by row."""
_NAMED_ROWS = 10
"""The rows in which a field changed are named even on a shared line, up to this many."""
_FEW = 3
"""The cells of one row, or the items of one list, that are spelled out."""
_SHORT = 80
"""A change of one cell that is no longer than this keeps its values on a shared line."""
_DEEDS = {
    "added": "added to",
    "removed": "removed from",
    "filled": "filled in for",
    "cleared": "cleared in",
}


@frozen
class Detail:
    full: str
    """What it says on a line of its own."""
    brief: str = ""
    """What it says on a line that it shares, if that is less."""


def of_fields(
    fields: Sequence[FieldNews], said: Sequence[Statement], report: Report
) -> list[Detail]:
    """A line for each field that changed in many rows, and one for each of the other rows."""
    leads = {s.params["column"]: s.text for s in said if s.verb == "tabular.column_changed"}
    common = [field for field in fields if _is_common(field)]
    rare = [example for field in fields if not _is_common(field) for example in field.examples]
    rows = sorted(_by_row(rare).items(), key=lambda row: -len(row[1]))
    return [
        *(_field(f, leads, report) for f in sorted(common, key=lambda field: -field.count)),
        *(_row(name, cells, report.max_value_chars) for name, cells in rows),
    ]


def of_blocks(blocks: Sequence[Block], report: Report) -> Iterator[Detail]:
    """The examples of what is no table, such as lines of text or the values of a document."""
    for block in (block for block in blocks if block.kind != FACTS):
        shown = examples.trimmed(block, report.max_examples)
        lines = [
            wording.line(block, line, report.max_value_chars) for line in examples.lines(shown)
        ]
        label = block.label or "Examples"
        if block.total_count > len(shown.examples):
            label += f" ({len(shown.examples)} of {block.total_count:,})"
        if lines:
            yield Detail(f"{label}: {within(lines, '; ')}")


def row_names(node: DiffNode, aspect: str, count: int, room: int) -> str:
    """Words to follow "3 rows added". Few rows are shown with their values, and many by name."""
    block = next((b for b in node.detail_blocks if b.id == aspect and b.kind == ROWS), None)
    if not block or not block.examples or block.total_count != count:
        return ""
    if count <= _FEW:
        rows = [wording.row(example, _SHORT, ", with ") for example in block.examples]
        if sum(map(len, rows)) <= LINE_CHARS:
            return ": " + "; ".join(rows)
    names = node.details.get("more_examples", {}).get(aspect)
    names = names or [row.after or row.before or "" for row in block.examples]
    if len(names) < count and all(name[-1:].isdigit() for name in names):
        names = names[:_FEW]  # a longer run of numbers would tell no more
    return ": " + within(names, total=count, room=room if len(names) == count else LINE_CHARS)


def within(parts: Sequence[str], comma: str = ", ", total: int = 0, room: int = LINE_CHARS) -> str:
    """As many parts as there is room for, and a count of the others among `total`."""
    kept = list(parts[: fitting(parts, room)])
    if more := max(total, len(parts)) - len(kept):
        kept.append(f"{more:,} more")
    if comma == ", ":
        return words.series(kept, len(kept))
    return comma.join([*kept[:-1], f"and {kept[-1]}"] if more else kept)


def fitting(parts: Sequence[str], room: int) -> int:
    """How many parts fit. The first always does."""
    for number, part in enumerate(parts):
        room -= len(part) + len(", ")
        if room < 0:
            return max(1, number)
    return len(parts)


def _is_common(field: FieldNews) -> bool:
    many = field.count > len(field.examples) or len(_by_row(field.examples)) >= _MANY_ROWS
    return many and not field.partial


def _by_row(cells: Sequence[Example]) -> dict[str, list[Example]]:
    rows: dict[str, list[Example]] = {}
    for cell in cells:
        rows.setdefault(examples.place(cell), []).append(cell)
    return rows


def _row(name: str, cells: Sequence[Example], limit: int) -> Detail:
    columns = dict.fromkeys(str(cell.locator.get("column", "")).partition("[")[0] for cell in cells)
    said = [wording.cell(cell, limit) for cell in cells]
    rest = list(columns)[fitting(said, LINE_CHARS) :]
    if len(columns) == len(cells) and rest:
        full = f"{'; '.join(said[: -len(rest)])}; also {_paths(rest)}"
    else:
        full = within(said, "; ")
    short = len(cells) == 1 and len(name + full) <= _SHORT
    return Detail(f"{name}: {full}", "" if short else f"{_paths(list(columns))} of {name}")


def _paths(paths: Sequence[str]) -> str:
    """Many nested fields go by the column that holds them."""
    if len(paths) > _FEW:
        paths = list(dict.fromkeys(path.partition(".")[0] for path in paths))
    return words.series(paths)


def _field(field: FieldNews, leads: dict[str, str], report: Report) -> Detail:
    path, rows = words.quote(field.path.removesuffix("[]")), _by_row(field.examples)
    deed = _DEEDS.get(field.action, f"{field.action} in")
    if field.path.endswith("[]") and field.action in ("added", "removed"):
        lead = f"{words.count(field.count, 'item')} {deed} {path}"
    else:
        lead = f"{path} {deed} {words.count(field.count, 'place' if '[]' in field.path else 'row')}"
    told = leads.get(field.path, lead) if field.action == "changed" else lead
    if not rows:
        return Detail(told, lead)
    whole = field.count == len(field.examples)
    alike: dict[str, list[str]] = {}
    for name, cells in rows.items():
        alike.setdefault(_values(cells, field, report), []).append(name)
    cases = [
        f"{values} in {within(names)}" if values else within(names)
        for values, names in alike.items()
    ]
    most = 2 * report.max_examples if whole else min(_FEW, report.max_examples)
    number = min(fitting(cases, LINE_CHARS), most)
    link = ", such as " if not whole else "; these are " if ": " in told else ": "
    full = told + link + "; ".join(cases[:number])
    if whole and (others := [name for names in list(alike.values())[number:] for name in names]):
        full += f"; also in {within(others)}"
    if len(rows) > (_NAMED_ROWS if whole else _MANY_ROWS):
        return Detail(full, lead)
    return Detail(full, f"{lead} ({'' if whole else 'as in '}{within(list(rows))})")


def _values(cells: Sequence[Example], field: FieldNews, report: Report) -> str:
    """What befell a field in one row."""
    if field.action == "reordered":
        return ""
    values = []
    for cell in cells:
        old, new = map(wording.value, examples.versions(cell, report.max_value_chars // 2))
        both = f"{old or 'missing'} → {new or 'missing'}"
        values.append(
            {"added": new, "filled": new, "removed": old, "cleared": old}.get(field.action) or both
        )
    if field.count > len(field.examples):
        return ", ".join(values[:_FEW])
    return words.series(values, _FEW + 1)
