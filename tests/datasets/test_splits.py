"""Rows and files that a change put into two splits, and copies from unchanged folders."""

import pytest
from datasets_support import WRITERS, as_csv, edited, headlines, reviews, sharded, tagged
from files import zipped
from support import compare, node, summaries

import binoc_vcs
from binoc_vcs.rules.across import split_rows
from binoc_vcs.rules.pair import copies

TRAIN, TEST = reviews(0, 200), reviews(1000, 1020)
PICTURES = {f"train/cat/{n}.bin": f"\0cat {n}" for n in range(12)} | {"test/cat/x.bin": "\0x"}


def leaks(test, train=TRAIN, names=("train.csv", "test.csv"), old=(TRAIN, TEST), config=None):
    before, after = (
        {
            name: WRITERS[name.partition(".")[2]](rows)
            for name, rows in zip(names, side, strict=True)
        }
        for side in (old, (train, test))
    )
    changeset = compare(before, after, config)
    return {path: node(changeset, path).summary for path in tagged(changeset, "split-overlap")}


@pytest.mark.parametrize(
    "names",
    [
        ("train.csv", "test.csv"),
        ("d/X_train.parquet", "d/X_val.csv"),
        ("training/a.jsonl", "validation/b.jsonl"),
        ("split=train/part-0.csv", "split=test/part-0.csv"),
        ("train-00000-of-00001.csv.gz", "dev.csv"),
    ],
)
def test_rows_copied_from_a_split_that_did_not_change(names):
    [(path, summary)] = leaks(TEST + reviews(2000, 2002) + TRAIN[:3], names=names).items()
    assert (path, summary.endswith("3 new rows are also in the split train")) == (names[1], True)


@pytest.mark.parametrize(
    "names",
    [
        ("a.csv", "test.csv"),
        ("dev/a.csv", "test/a.csv"),
        ("train_1.csv", "test_2.csv"),
        ("train_val.csv", "val.csv"),
    ],
)
def test_other_names_are_no_splits(names):
    assert not leaks(TEST + TRAIN[:3], names=names)


def test_the_config_names_the_splits_or_turns_them_off():
    config = "dataset: {splits: {fit: a/**, held: [b.csv]}}"
    [summary] = leaks(TEST + TRAIN[:3], names=("a/x.csv", "b.csv"), config=config).values()
    assert summary.endswith("also in the split fit")
    assert not leaks(TEST + TRAIN[:3], config="dataset: {splits: {}}")


def test_a_leak_is_told_once_wherever_it_came_in():
    assert list(leaks(TEST, TRAIN + TEST[:2])) == ["train.csv"]
    both = reviews(2000, 2003)
    assert list(leaks(TEST + both, TRAIN + both)) == ["test.csv"]
    first = compare({}, sharded(TRAIN, 2) | {"test.csv": as_csv(TEST + TRAIN[:2])})
    assert tagged(first, "split-overlap") == ["test.csv"]


def test_a_leak_under_new_ids_or_by_an_edit():
    renumbered = [row | {"id": 5000 + n} for n, row in enumerate(TRAIN[:4])]
    assert leaks(TEST + renumbered)["test.csv"].endswith("split train, apart from 'id'")
    overwritten = edited(TEST, 3, text=TRAIN[0]["text"], label=TRAIN[0]["label"])
    assert "1 new or edited row is also in" in leaks(overwritten)["test.csv"]


def test_what_is_no_new_leak():
    assert not leaks(TEST + TRAIN[:3], TRAIN[3:])
    assert not leaks(TEST + reviews(2000, 2050))
    blank = {"text": "", "label": "pos"}
    sparse = edited(TRAIN, 0, **blank)
    assert not leaks(
        TEST + [row | blank for row in reviews(2000, 2030)], sparse, old=(sparse, TEST)
    )
    old = TRAIN, TEST + TRAIN[:3]
    assert not leaks(old[1] + reviews(2000, 2002), old=old)
    train, test = ([row | {"text": row["text"].upper()} for row in rows] for rows in old)
    assert not leaks(test, train, old=old)
    train, test = ([{"label": row["label"]} for row in rows] for rows in (TRAIN, TEST))
    assert not leaks(test + test, train, old=(train, test))


def test_a_split_that_is_too_large_or_unreadable_is_said_not_to_be_checked(monkeypatch):
    def warnings(train):
        old, new = (
            {"train.parquet": train, "test.csv": as_csv(rows)} for rows in (TEST, TEST + TRAIN[:1])
        )
        return [d.message for d in compare(old, new).diagnostics if d.severity == "warning"]

    assert "train was not checked, as its data is not at hand or" in warnings(b"PAR1 cut")[0]
    monkeypatch.setattr(split_rows, "_FOR_NEW_ROWS", 0)
    assert "dataset.splits does not name it" in warnings(WRITERS["parquet"](TRAIN))[0]


@pytest.mark.parametrize("in_git", [False, True])
def test_files_copied_from_an_unchanged_folder(in_git, repo):
    new = {f"test/cat/{n}.bin": f"\0cat {n}" for n in range(7)}
    if in_git:
        repo.commit(PICTURES)
        repo.commit(new)
    changeset = repo.diff("HEAD~", "HEAD") if in_git else compare(PICTURES, PICTURES | new)
    assert tagged(changeset, "split-overlap") == tagged(changeset, "copy") == list(new)
    assert headlines(changeset) == [
        "- **test/cat/** (1 → 8 files): 7 files copied from train/cat; "
        "all are identical to files in the split train"
    ]


def test_one_file_that_leaks_by_a_copy_an_overwrite_or_a_folder_that_moved():
    def said(after, before=PICTURES):
        [line] = headlines(compare(before, after))
        return line.partition("**: ")[2]

    assert said(PICTURES | {"test/y.bin": "\0cat 1"}) == (
        "Copied from train/cat/1.bin; that file is in the split train"
    )
    assert said(PICTURES | {"test/cat/x.bin": "\0cat 1"}).endswith(
        "; identical to train/cat/1.bin, in the split train"
    )
    extra = {"a.bin": "\0cat 1", "b.bin": "\0other"}
    old, new = (
        PICTURES | {f"{at}/{k}": v for k, v in extra.items()} for at in ("more", "test/more")
    )
    assert said(new, old).startswith("Moved from more; 1 of its files is identical to a file in")


def test_splits_that_are_archives():
    train = zipped(**{f"{n}.bin": f"\0cat {n}" for n in range(3)})
    old, new = (
        {"train.zip": train, "test.zip": zipped(x="\0x", **more)} for more in ({}, {"y": "\0cat 1"})
    )
    assert tagged(compare(old, new), "split-overlap") == ["test.zip/>y"]


def test_files_that_are_no_leak():
    def leaked(before, after):
        return tagged(compare(PICTURES | before, PICTURES | after), "split-overlap")

    assert not leaked({"train/a.bin": "\0a"}, {"test/a.bin": "\0a"})
    assert not leaked({"test/a.bin": "\0cat 1"}, {"test/b.bin": "\0cat 1"})
    assert not leaked({}, {"train/again.bin": "\0cat 1"})
    assert not leaked(
        {}, {f"{s}/{n}": t for s in ("train", "test") for n, t in (("LICENSE", "MIT"), ("e", ""))}
    )
    assert not leaked(*({f"{s}/a.bin": data for s in ("train", "test")} for data in ("\0a", "\0b")))


def test_the_search_for_the_source_of_a_copy_is_bounded_and_starts_nearby(monkeypatch):
    monkeypatch.setattr(copies, "_SEARCHED", 45)
    monkeypatch.setattr(copies, "_SEARCHED_PER_FILE", 0)
    old = {f"a/{n}/f.bin": f"\0far {n}" for n in range(9)} | {"z/x/f.bin": "\0near"}
    found = summaries(compare(old, old | {"z/near.bin": "\0near", "z/far.bin": "\0far 8"}))
    assert found == {"z/near.bin": "Copied from z/x/f.bin", "z/far.bin": "New file (6 bytes)"}


def test_a_file_that_moved_from_outside_the_paths_asked_for_is_no_copy(repo):
    repo.commit({"a/f.bin": "\0f"})
    repo.commit({"a/f.bin": None, "b/f.bin": "\0f"})
    assert not tagged(repo.diff("HEAD~", "HEAD", paths=["b"]), "copy")


def test_a_file_out_of_scope_is_no_source():
    old = {"raw/a.bin": "\0secret", ".cache/b.bin": "\0secret"}
    changeset = compare(old, old | {"c.bin": "\0secret"}, "dataset: {exclude: raw/}")
    assert "Copied" not in binoc_vcs.render(changeset)
