import json

import pytest
from support import compare, node, summaries, to_csv

from binoc_vcs import BinocError
from binoc_vcs.changeset import schema, wire
from binoc_vcs.history.abridged import MAX_FILES, abridged, for_note


def test_a_note_keeps_every_file_but_only_the_weightiest_examples():
    def tables(grown):
        return {
            f"t{n}.csv": to_csv([("id", "x"), *((f"r{n}-{r}", r) for r in range(2 + grown * n))])
            for n in range(1, MAX_FILES + 3)
        }

    whole = compare(tables(False), tables(True) | {"t1.csv": to_csv([("id", "x")])})
    kept = abridged(whole)
    assert summaries(kept) == summaries(whole)
    bare = [n.path for n in kept.root.children if not any(b.examples for b in n.detail_blocks)]
    assert bare == ["t2.csv", "t3.csv"]
    assert [block.total_count for block in node(kept, "t3.csv").detail_blocks] == [3]


@pytest.fixture(scope="module")
def many_files():
    def tables(value):
        return {
            f"t{n}.csv": to_csv([("id", "x"), (f"a{n}", value * n), (f"b{n}", 1), (f"c{n}", 2)])
            for n in range(1, 3 * MAX_FILES)
        }

    return compare(tables(3) | {"bad.json": "[1]"}, tables(7) | {"bad.json": "[1"})


def test_what_many_files_share_is_written_once_and_read_back_whole(many_files):
    note, plain = json.dumps(for_note(many_files)), json.dumps(wire.dump(abridged(many_files)))
    assert wire.parse(note, "note") == wire.parse(plain, "plain")
    assert (note.count("an inferred key"), len(note) < 0.6 * len(plain)) == (1, True)


def test_a_reader_that_knows_no_common_parts_still_gets_counts_and_errors(many_files):
    seen = schema.validate(json.loads(json.dumps(for_note(many_files))))
    assert (summaries(seen), seen.complete) == (summaries(many_files), False)
    for ours, theirs in zip(seen.root.walk(), many_files.root.walk(), strict=True):
        assert (ours.tags, ours.details.get("table")) == (theirs.tags, theirs.details.get("table"))
    assert node(seen, "bad.json").diagnostics == node(many_files, "bad.json").diagnostics


def test_a_note_that_lost_its_common_parts_is_refused(many_files):
    note = for_note(many_files)
    note["root"]["details"]["common_parts"] = []
    with pytest.raises(BinocError, match="not a changeset: its common_parts do not fit"):
        wire.parse(json.dumps(note), "note")
