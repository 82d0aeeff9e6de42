from support import compare, node, summaries, to_csv

from binoc_vcs.history.abridged import MAX_FILES, abridged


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
