"""Share out a page's room among its tables and images, and fill the cards with their data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, islice

from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.renderers.html import counts, omissions
from binoc_vcs.renderers.html.cards import Card
from binoc_vcs.renderers.html.grid import RowGrid
from binoc_vcs.sdk import Report
from binoc_vcs.sdk.previews import (
    Allowance,
    Extraction,
    ImagePreview,
    NoPreview,
    Preview,
    Tables,
    fair_shares,
)

_TABLE_ROWS = 5000
_CHANGELOG_ROWS = 50_000
_COMPARISON_ROWS = 250_000
_PAGE_CHARACTERS = 30_000_000
_TABLE_CHARACTERS = 10_000_000
"""The room of a page and of each table in it, unless `--max-rows` is given."""
_CHANGELOG_TABLES = 1000
_CHANGELOG_READING = 20_000_000
"""To keep a changelog quick, only its newest tables are read again, up to so many rows in all."""
_CARD_IMAGES, _PAGE_IMAGES = 6, 60


def fill(sections: Sequence[tuple[Changeset, Sequence[Card]]], report: Report) -> None:
    """Give each card its rows or its thumbnails, and say what it lacks."""
    tops = [card for _, cards in sections for card in cards]
    room = _table_room([member for card in tops for member in card.walk()], report)
    if _shows_data(report):
        room |= dict.fromkeys(islice(_images(tops), _PAGE_IMAGES), Allowance(0))
    origin = report.origin
    for changeset, cards in sections:
        files = {member: member.node for card in cards for member in card.walk() if member.node}
        wanted = {card: (node, room[card]) for card, node in files.items() if card in room}
        previews: Sequence[Preview] = [NoPreview.NOT_AT_HAND] * len(wanted)
        if origin and wanted:
            previews = origin.previews(changeset, list(wanted.values()))
        found = dict(zip(wanted, previews, strict=True))
        how = origin.extraction(changeset) if origin else Extraction()
        for card, node in files.items():
            _fill(card, node, found.get(card, NoPreview.NO_ROOM), how)


def _shows_data(report: Report) -> bool:
    """Whoever asks for no examples gets no rows either, unless `--max-rows` asks for those."""
    if report.max_rows is not None:
        return report.max_rows > 0
    return report.verbosity != "summary" and report.max_examples > 0 and not report.stat


def _table_room(cards: Sequence[Card], report: Report) -> dict[Card, Allowance]:
    tables = {card: counts.tables(card.node).values() for card in cards if card.node}
    wants = {card: max(map(counts.touched_rows, own), default=0) for card, own in tables.items()}
    chosen = [card for card, rows in wants.items() if rows and _shows_data(report)]
    if report.max_rows is not None:
        return dict.fromkeys(chosen, Allowance(report.max_rows))
    if report.changelog:
        sizes = (sum(max(t["rows_before"], t["rows_after"]) for t in tables[c]) for c in chosen)
        read = zip(chosen[:_CHANGELOG_TABLES], accumulate(sizes, initial=0), strict=False)
        chosen = [card for card, before in read if before < _CHANGELOG_READING]
    page_rows = _CHANGELOG_ROWS if report.changelog else _COMPARISON_ROWS
    shares = fair_shares([min(wants[card], _TABLE_ROWS) for card in chosen], page_rows)
    # Half of the characters are dealt out by table, so that a few long rows find room as well.
    each, per_row = (_PAGE_CHARACTERS / 2 / max(1, n) for n in (len(shares), sum(shares)))
    return {
        card: Allowance(rows, min(_TABLE_CHARACTERS, int(each + per_row * rows)))
        for card, rows in zip(chosen, shares, strict=True)
        if rows
    }


def _images(cards: Sequence[Card]) -> Iterator[Card]:
    """A few of each card's images, spread over its list."""
    for card in cards:
        images = [c for c in card.walk() if c.node and c.node.item_type == "image"]
        yield from images[:: max(1, len(images) // _CARD_IMAGES)][:_CARD_IMAGES]


def _fill(card: Card, node: DiffNode, preview: Preview, how: Extraction) -> None:
    tables = counts.tables(node)
    if isinstance(preview, ImagePreview):
        card.image = preview if preview.before or preview.after else None
    elif not isinstance(preview, NoPreview) and _agrees(preview, tables):
        grids = (RowGrid(name, preview[name], counts.changed_rows(tables[name])) for name in tables)
        card.grids = [grid for grid in grids if grid.rows]
        card.omission = omissions.of_rows(node, card.grids, NoPreview.NO_ROOM, how)
    else:
        why = preview if isinstance(preview, NoPreview) else NoPreview.DIFFERS
        card.omission = omissions.of_rows(node, (), why, how)
    card.omission = card.omission or omissions.of_examples(node, card.blocks, how)


def _agrees(preview: Tables, tables: Mapping[str, counts.Counts]) -> bool:
    """Rows that would contradict the stated counts are not shown."""
    return preview.keys() == tables.keys() and all(
        (found.added, found.removed) == (tables[name]["rows_added"], tables[name]["rows_removed"])
        and sum(row.action == "modify" for row in found.rows) <= tables[name]["rows_modified"]
        for name, found in preview.items()
    )
