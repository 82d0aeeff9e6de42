import shutil

import pytest
from support import EDITED, GROWN, TREES, extracted, sides, write

import binoc_vcs
from binoc_vcs import BinocError

BEFORE = "id,tree,height,old\n1,ash,21,a\n2,birch,14,b\n3,cedar,33,c\n"
AFTER = 'tree,id,height,new\nash,1,-2,p\n"oak, ""red""",9,=1+1,q\ncedar,3,33,r\n'


@pytest.mark.parametrize(
    ("aspect", "expected"),
    [
        ("rows_added", 'tree,id,height,new\n"oak, ""red""",9,=1+1,q\n'),
        ("rows_removed", "id,tree,height,old\n2,birch,14,b\n"),
        ("rows_modified", "tree,id,height,new\nash,1,-2,p\n"),
        ("cells_changed", "id,column,old_value,new_value\n1,height,21,-2\n"),
        ("columns_added", "id,new\n1,p\n9,q\n3,r\n"),
        ("columns_removed", "id,old\n1,a\n2,b\n3,c\n"),
        ("column_order", "column,old_position,new_position\ntree,2,1\nid,1,2\nheight,3,3\n"),
        ("content", AFTER),
        ("content_left", BEFORE),
        ("content_right", AFTER),
    ],
)
def test_aspects(aspect, expected, tmp_path):
    changeset = binoc_vcs.diff(*sides(tmp_path, BEFORE, AFTER), no_index=True)
    assert b"".join(binoc_vcs.extract(changeset, "t.csv", aspect)).decode() == expected


def test_spreadsheet_safe_spares_numbers(tmp_path):
    changeset = binoc_vcs.diff(*sides(tmp_path, BEFORE, AFTER), no_index=True)
    assert extracted(changeset, "t.csv", "rows_added", spreadsheet_safe=True)[1][2] == "'=1+1"
    assert extracted(changeset, "t.csv", "rows_modified", spreadsheet_safe=True)[1][2] == "-2"


def test_from_a_range_a_commit_and_a_file(repo):
    repo.binoc("diff", "v1", "v2", "-q", "-o", "c.json", "--", "data")
    repo.commit({"data/t.csv": None}, "v3")
    for source in ("v1..v2", "v2", "c.json"):
        assert repo.binoc("extract", source, "data/t.csv", "cells_changed").endswith(
            "3,height,33,34\n"
        )
    assert repo.binoc("extract", "v1", "data/t.csv", "rows_added") == TREES
    assert repo.binoc("extract", "v3", "data/t.csv", "rows_removed") == EDITED
    assert "-3,cedar,33\n+3,cedar,34\n" in repo.binoc("extract", "v2", "data/t.csv", "diff")
    assert "are data/t.csv" in repo.error("extract", "v2", "t.csv")
    assert "rows_added, rows_removed" in repo.error("extract", "v2", "data/t.csv", "rows")


def test_only_the_node_that_is_asked_for_is_compared(repo):
    """Comparing bad.csv would end the run, under this policy."""
    identity = "{columns: id, on_duplicate_key: error}"
    config = f"dataset: {{tables: {{entries: {{bad: {{row_identity: {identity}}}}}}}}}"
    repo.commit({".binoc.yaml": config, "bad.csv": TREES})
    repo.commit({"bad.csv": TREES + "1,yew,9\n", "data/t.csv": None, "moved.csv": GROWN})
    assert extracted("HEAD", "moved.csv", "rows_added", repo=repo.path)[1:] == [["6", "oak", "30"]]
    with pytest.raises(BinocError, match="repeated value"):
        extracted("HEAD", "bad.csv", repo=repo.path)


def test_through_nested_archives(tmp_path):
    for side, text in (("a", TREES), ("b", GROWN)):
        write(tmp_path / "inner", {"d/t.csv": text})
        shutil.make_archive(tmp_path / "outer" / "i", "gztar", tmp_path / "inner")
        shutil.make_archive(tmp_path / side / "o", "zip", tmp_path / "outer")
    changeset = binoc_vcs.diff("a", "b", no_index=True)
    assert extracted(changeset, "o.zip/>i.tar.gz/>d/t.csv", "rows_added")[1:] == [
        ["6", "oak", "30"]
    ]


def test_snapshots_may_move_but_not_change(tmp_path):
    a, b = sides(tmp_path, TREES, GROWN)
    changeset = binoc_vcs.diff(a, b, no_index=True)
    moved = b.rename(tmp_path / "moved")
    with pytest.raises(BinocError, match="--snapshots"):
        extracted(changeset, "t.csv")
    assert len(extracted(changeset, "t.csv", "rows_added", snapshots=(a, moved))) == 2
    write(moved, {"t.csv": GROWN.replace("oak", "yew")})
    with pytest.raises(BinocError, match="has changed since"):
        extracted(changeset, "t.csv", snapshots=(a, moved))
