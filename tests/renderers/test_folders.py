"""Many files that changed alike are one statement, in every view."""

from dataclasses import replace

import pytest
from datasets_support import headlines, lines
from support import TREES, compare

import binoc_vcs
from binoc_vcs.changeset.model import Changeset, DiffNode
from binoc_vcs.comparison.rendering import renderer
from binoc_vcs.sdk import Report, Section


def blobs(folder, numbers, content="\0{n}"):
    return {f"{folder}/{n:03}.bin": content.format(n=n, folder=folder) for n in numbers}


def grown_tables(count):
    rows = ("".join(f"{k + 9},x{k},1\n" for k in range(n % 7 + 1)) for n in range(count))
    after = {f"days/{n:03}.csv": TREES + more for n, more in enumerate(rows)}
    return compare(dict.fromkeys(after, TREES), after)


@pytest.fixture(scope="module")
def sorted_out():
    old = blobs("cat", range(20)) | blobs("dog", range(100, 130)) | blobs("fox", range(200, 210))
    new = blobs("cat", [*range(32), *range(100, 108)]) | blobs("dog", range(115, 130))
    return compare(old, new | blobs("fox", range(200, 210), "\0{n}!"))


def test_each_kind_of_change_is_one_statement_with_counts_and_names(sorted_out):
    assert lines(sorted_out) == [
        "- **cat/** (20 → 40 files): 12 files added",
        "  - 020.bin, 021.bin, 022.bin and 9 more",
        "- **cat/** (20 → 40 files): 8 files moved from dog (30 → 15 files)",
        "  - 100.bin, 101.bin, 102.bin and 5 more",
        "- **dog/** (30 → 15 files): 7 files removed",
        "  - 108.bin, 109.bin, 110.bin and 4 more",
        "- **fox/**: 10 files changed alike: bytes changed (4 bytes → 5 bytes)",
        "  - 200.bin, 201.bin, 202.bin and 7 more",
    ]


def test_every_view_is_summarised_but_the_full_one(sorted_out):
    for format in ("markdown", "terminal"):
        text = renderer(format)(Report(sections=(Section(sorted_out),), stat=True, width=120))
        assert (len(text.splitlines()), "20 → 40 files" in text) == (4, True)
    assert binoc_vcs.render(sorted_out, "html").count('<details class="entry') == 4
    assert sum("**" in line for line in headlines(sorted_out, verbosity="full")) == 37


def test_a_folder_that_only_lost_files_to_another_is_counted_too():
    old = blobs("a", range(8)) | blobs("b", [9])
    assert headlines(compare(old, blobs("a", [7]) | blobs("b", [*range(7), 9]))) == [
        "- **b/** (1 → 8 files): 7 files moved from a (8 → 1 file)"
    ]


def test_a_few_files_keep_their_own_lines():
    assert len(headlines(compare(blobs("a", [0]), blobs("a", range(6))))) == 5


def test_many_folders_are_told_under_the_one_that_holds_them():
    def classes(count):
        every = (
            blobs(f"train/c{c:02}", range(count + (c == 7)), "\0{folder}{n}") for c in range(30)
        )
        return {path: data for some in every for path, data in some.items()}

    assert lines(compare(classes(1), classes(3) | {"train/c07/x.bin": "\0"}))[:2] == [
        "- **train/** (31 → 92 files): 61 files added in 30 folders",
        "  - 3 in c07, 2 in c00, 2 in c01 and 54 elsewhere",
    ]


def test_edits_are_grouped_by_verb_and_parameters():
    def resized(name, size, summary):
        edit = {"verb": "image.resize", "params": {"from": 64, "to": size}}
        return DiffNode(
            "modify", "image", f"{name}.png", summary=summary, details={"edits": [edit]}
        )

    images = [
        resized(f"{size}-{n}", size, f"Resized to {size}") for size in (8, 16) for n in range(6)
    ]
    images += [resized(f"z{n}", n, "Resized to 8") for n in range(6)]
    assert headlines(
        Changeset("a", "b", DiffNode("modify", "directory", "", children=tuple(images)))
    ) == [
        "- **./**: 6 images changed alike: resized to 8",
        "- **./**: 6 images changed alike: resized to 16",
        "- **./**: 6 images changed, such as z0.png: resized to 8",
    ]


def test_tables_keep_their_stories_until_there_are_too_many_to_read():
    few = grown_tables(12)
    assert "x0" in binoc_vcs.render(few)
    [line] = headlines(few, verbosity="summary")
    assert line.startswith("- **days/**: 12 tables changed (43 rows added in all), such as 000.csv")


def test_an_alarm_is_not_lost_in_a_summary():
    old = {f"{n:02}.csv": TREES + f"{n + 9},x,1\n" for n in range(60)}
    new = {
        path: text + f"99,{path},1\n" * (n % 2) + f"98,{path},2\n"
        for n, (path, text) in enumerate(old.items())
    }
    text = binoc_vcs.render(compare(old, new | {"07.csv": ""}), "terminal")
    assert "! 07.csv" in text
    assert len(text.splitlines()) < 40


def test_a_limit_drops_detail_before_it_drops_a_kind_of_change():
    old = {
        path: data
        for c in range(8)
        for path, data in blobs(f"c{c}", range(8), "\0{folder}{n}").items()
    }
    new = {
        path.replace("bin", "dat") if path[1] < "4" else path: data for path, data in old.items()
    }
    new |= {f"c{c}/new{n}.bin": f"\0new {c} {n}" for c in range(8) for n in range(7)}
    changeset = compare(old | {"z.csv": TREES}, new | {"z.csv": TREES + "6,oak,30\n"})
    section = Section(replace(changeset, from_snapshot="a", to_snapshot="b"))
    text = renderer("markdown")(Report(sections=(section,), max_chars=450))
    assert len(text) <= 450
    assert all(kind in text for kind in ("32 files renamed", "56 files added", "1 row added"))


def test_what_is_stored_follows_the_kinds_of_change(repo):
    repo.write({f"data/{n:03}.csv": f"id,v\n{n},1\n" for n in range(40)})
    repo.git("add", "-A")
    assert repo.binoc("draft").count("\n") < 5
    repo.commit()
    repo.binoc("release", "v3")
    message = repo.git("tag", "--list", "--format=%(contents)", "v3")
    for text in (message, (repo.path / "CHANGELOG.md").read_text()):
        assert ("40 tables added (40 rows in all)" in text, "039.csv" in text) == (True, False)
