"""Rows that went from one table to another, and tables that were split or merged with edits."""

from datasets_support import as_csv, edited, headlines, lines, reviews, sharded, totals
from support import compare, extracted, node, sides, summaries

import binoc_vcs

A, B = reviews(0, 40), reviews(100, 120)


def tables(**rows):
    return {f"{name}.csv": as_csv(some) for name, some in rows.items()}


def test_a_move_is_said_once_and_the_counts_stay():
    changeset = compare(tables(a=A, b=B), tables(a=A[5:], b=B + A[:5]))
    assert headlines(changeset) == ["- **a.csv**: 5 rows moved to b.csv (40 → 35)"]
    assert summaries(changeset)["b.csv"] == "5 rows moved from a.csv (20 → 25)"
    assert totals(node(changeset, "b.csv")) == (20, 25, 5, 0, 0)
    assert len(headlines(changeset, verbosity="full")) == 2


def test_the_rows_that_did_not_move_are_told_and_shown_apart():
    old = sharded(A + A[20:22], 2) | sharded(B, 1, "test-{n}-of-1")
    changeset = compare(old, sharded(A[3:], 3) | sharded(B + A[:3], 1, "test-{n}-of-1"))
    [line] = headlines(changeset)
    assert "3 rows moved to test; 2 rows removed, all duplicates" in line
    blocks = node(changeset, "train-*.csv").detail_blocks
    shown = {b.label: [e.locator["key"]["id"] for e in b.examples] for b in blocks}
    assert shown == {"Moved": ["0", "1", "2"], "Removed": ["20", "21"]}


def test_rows_go_to_a_new_table_and_to_several():
    changeset = compare(tables(a=A, b=B), tables(a=A[12:], b=B + A[:2], c=A[2:12]))
    assert summaries(changeset)["a.csv"].startswith("12 rows moved (2 to b.csv and 10 to c.csv)")
    assert summaries(changeset)["c.csv"].endswith("10 rows); 10 rows moved from a.csv")


def test_rows_that_many_tables_could_have_do_not_move():
    answers = [{"vote": "yes"}, {"vote": "no"}] * 10
    changeset = compare(
        tables(a=answers, b=answers), tables(a=answers[2:], b=answers + answers[:2])
    )
    assert "rows moved" not in binoc_vcs.render(changeset)


def test_a_move_quotes_no_value_where_none_may_be_shown(repo):
    repo.commit(tables(a=A, b=B) | {".binoc.yaml": "history: {values: never}"})
    repo.commit(tables(a=A[5:], b=B + A[:5]))
    [changeset] = binoc_vcs.changelog("HEAD~..HEAD", repo=repo.path)
    assert lines(changeset) == ["- **a.csv**: 5 rows moved to b.csv (40 → 35)"]
    assert A[0]["text"] not in binoc_vcs.render(changeset, "json")


def test_a_split_with_edits_is_a_claim_and_the_edits(tmp_path):
    new = edited(A, 35, label="neu")
    places = sides(tmp_path, tables(all=A), tables(x=new[1:32], y=new[32:]))
    changeset = binoc_vcs.diff(*places, no_index=True)
    claim, story = headlines(changeset)
    assert claim == "- all.csv was split into x.csv and y.csv (39 rows, with other changes)"
    assert story.startswith("- **all.csv**: 1 row removed")
    assert totals(node(changeset, "all.csv")) == (40, 39, 0, 1, 1)
    assert [changeset.claims[0].params[name] for name in ("covered", "residual")] == [38, 2]
    assert node(changeset, "y.csv").action == "tabular_split"
    assert extracted(changeset, "all.csv", "cells_changed")[1][0] == "35"


def test_a_merge_with_edits_and_a_new_column(tmp_path):
    new = [row | {"source": "web"} for row in edited(A, 35, label="neu")]
    places = sides(tmp_path, tables(x=A[:20], y=A[20:]), tables(all=new))
    changeset = binoc_vcs.diff(*places, no_index=True)
    claim, story = headlines(changeset)
    assert claim == "- x.csv and y.csv were merged into all.csv (40 rows, with other changes)"
    assert story.startswith("- **all.csv**: Column added: 'source'")
    assert extracted(changeset, "all.csv", "cells_changed")[1][0] == "35"


def test_excerpts_that_overlap_are_no_split():
    assert not compare(tables(all=A), tables(x=A[:30], y=A[10:])).claims
