"""The story of a sharded table: that of any table, and what happened to its files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from binoc_vcs.rules.pair import partition
from binoc_vcs.rules.parse.parts import NO_TABLE
from binoc_vcs.rules.shards import files, headers, partitions
from binoc_vcs.rules.shards.flows import Flows
from binoc_vcs.rules.shards.joining import Joined
from binoc_vcs.rules.shards.reading import Reading
from binoc_vcs.rules.shards.sets import Shard
from binoc_vcs.rules.table import phrases, telling
from binoc_vcs.rules.table.aligning import aligned
from binoc_vcs.sdk import Context, Diagnostic, Edit, Explanation, Pair, words
from binoc_vcs.sdk.data import shard_names
from binoc_vcs.sdk.data.semantics import settings_in

_NOTHING = Joined(NO_TABLE, [], [], [])
_LAYOUT = ("form.", "metadata.", "tabular.reorder_")
"""The verbs of the edits that change no row."""
_TOTALS = {
    "tabular.add_rows": ("before", "after"),
    "tabular.remove_rows": ("before", "after"),
    "tabular.merge_rows": ("before", "after"),
    "tabular.column_changed": ("rows",),
}
"""The parameters that count all the rows of a table."""


def explain(pair: Pair, reading: Reading, context: Context) -> Explanation:
    told = telling.explain(pair, *reading.tables, context) or Explanation("tabular")
    sides, alignment = aligned(pair, *reading.tables, context)
    flows = Flows([reading.old or _NOTHING, reading.new or _NOTHING], sides, alignment)
    told = replace(told, edits=tuple(edit for edit in told.edits if edit.verb != "form.only"))
    if pair.link and pair.link.evidence == partition.EDITED:
        return partitions.explain(pair, told, flows)
    edits = [*_emptied(flows, told), *told.edits]
    if _were_dealt_out(reading, flows):
        edits = _with_resharding(edits, reading, pair, context)
    if not edits:
        return told  # the files tell how they were saved
    before, after = map(len, reading.every)
    details = {**told.details, "shards": {"before": before, "after": after}}
    if reading.new and (elsewhere := reading.new.table.rows_elsewhere):
        counts, edits = told.details["table"], [_with_totals(edit, elsewhere) for edit in edits]
        details["table"] = counts | {
            n: counts[n] + elsewhere for n in ("rows_before", "rows_after")
        }
    if reading.uncounted:
        details["shards_uncounted"] = len(reading.uncounted)
    remarks = (*_disagreements(pair, reading, context), *_missing(reading), *_uncounted(reading))
    return replace(
        told,
        edits=tuple(edits),
        details=details,
        diagnostics=(*remarks, *told.diagnostics),
        files=files.explain(pair.files, flows),
    )


def _with_totals(edit: Edit, elsewhere: int) -> Edit:
    """Count in the rows of the shards that were not read."""
    names = edit.params.keys() & _TOTALS.get(edit.verb, ())
    totals = {name: edit.params[name] + elsewhere for name in names}
    return phrases.edit(edit.verb, **{**edit.params, **totals}) if totals else edit


def _were_dealt_out(reading: Reading, flows: Flows) -> bool:
    """Whether any row is in another file, other than because its partition key changed."""

    def moved(old: Shard, new: Shard) -> bool:
        rekeyed = old.keys != new.keys and dict(old.keys).keys() == dict(new.keys).keys()
        return old.place != new.place and not rekeyed

    before, after = (joined.shards for joined in flows.joined)
    renamed = any(shard.twin and moved(shard, shard.twin) for shard in reading.every[0])
    return renamed or any(moved(before[i], after[j]) for i, j in flows.routes)


def _with_resharding(
    edits: Sequence[Edit], reading: Reading, pair: Pair, context: Context
) -> list[Edit]:
    before, after = ([k for k, _ in side[0].keys] for side in reading.every)
    if before or after:  # the order of a partitioned table's rows is an accident of its files
        edits = [edit for edit in edits if edit.verb != "tabular.reorder_rows"]
    said = "re-sharded" if max(map(len, reading.every)) > 1 else "shard renamed"
    if before != after:
        said = f"now partitioned by {words.series(map(words.quote, after))}"
        said = said if after else "no longer partitioned"
    params = {"from": len(reading.every[0]), "to": len(reading.every[1]), "keys": after}
    if not edits:
        ignoring = settings_in(context.dataset(), pair.node).ignore_columns
        said += "; no value that is compared changed" if ignoring else "; no row changed"
    resharded = Edit("tabular.reshard", said, params, words.tags("resharded"))
    news = any(not edit.verb.startswith(_LAYOUT) for edit in edits)
    return [*edits, resharded] if news else [resharded, *edits]


def _emptied(flows: Flows, told: Explanation) -> Iterator[Edit]:
    """A shard that lost all its rows is as likely an accident as a table that did."""
    if any(edit.verb == "tabular.table_emptied" for edit in told.edits):
        return
    before, after = ({s.place: n for n, s in enumerate(joined.shards)} for joined in flows.joined)
    routes = ((before[place], n) for place, n in after.items() if place in before)
    if names := [flows.joined[1].shards[r[1]].name for r in routes if files.is_emptied(r, flows)]:
        said = f"{'shard' if len(names) == 1 else 'shards'} emptied: {words.series(names, 4)}"
        yield Edit("tabular.shard_emptied", said, {"shards": names}, words.tags("table-emptied"))


def _disagreements(pair: Pair, reading: Reading, context: Context) -> Iterator[Diagnostic]:
    """Of the new shards, unless this change had no part in their disagreement."""
    if not (new := reading.new):
        return
    # The sample comes first, so that it is the norm where it differs from one changed shard.
    tables = {reading.sample.name: reading.sample.table(context)} if reading.sample else {}
    tables |= {shard.name: table for shard, table in zip(new.shards, new.tables, strict=True)}
    tables = dict(zip(tables, headers.reconciled(list(tables.values())), strict=True))
    earlier = reading.old.tables if reading.old else []
    if [(t.columns, t.types) for t in earlier] != [(t.columns, t.types) for t in new.tables]:
        named = context.shows_values(pair) or not new.table.header_in_doubt
        yield from headers.disagreements(tables, named=named)


def _missing(reading: Reading) -> Iterator[Diagnostic]:
    """Names such as `-00003-of-00010` say how many shards there should be."""
    shards = reading.every[1]
    totals = {named and named.total for named in (shard_names.of(s.file.path) for s in shards)}
    if len(totals) == 1 and (total := totals.pop()) and total > len(shards):
        message = f"The names are those of {total:,} shards, but there are only {len(shards):,}"
        if len(shards) == 1:
            message = message.replace("are only", "is only")
        yield Diagnostic("warning", "binoc.shards_missing", message)


def _uncounted(reading: Reading) -> Iterator[Diagnostic]:
    if count := len(reading.uncounted):
        were = "was" if count == 1 else "were"
        why = "not read" if reading.too_large else "not at hand or could not be read"
        message = f"Totals leave out {words.count(count, 'unchanged shard')}, which {were} {why}"
        yield Diagnostic("suggestion", "binoc.shards_uncounted", message)
