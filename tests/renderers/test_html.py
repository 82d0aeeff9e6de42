"""What the HTML report holds. test_html_browser.py tests how it behaves."""

import io
import json
import re
import shlex
from contextlib import chdir

import pytest
from click.testing import CliRunner
from html_support import commands, grids, report, survey, text
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support import EDITED, GROWN, TREES, compare, extracted, sides

import binoc_vcs
from binoc_vcs.cli import main
from binoc_vcs.renderers.html import contents, markup, timeline, values
from binoc_vcs.sdk import Section

MIXED = survey(300, edited=range(0, 300, 3), added=40, removed=range(1, 90, 3))


def binoc(repo, *arguments):
    with chdir(repo.path):
        done = CliRunner().invoke(main.binoc, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def page_of(repo, *arguments):
    return binoc(repo, *arguments, "--format", "html")


def run(repo, command):
    """The lines that a command of the page prints."""
    arguments = shlex.split(command.replace("git binoc-diff", "git binoc diff"))
    assert arguments[:2] == ["git", "binoc"]
    return binoc(repo, *arguments[2:]).splitlines()


def test_the_rows_are_those_of_extract(tmp_path, size):
    changeset = binoc_vcs.diff(*sides(tmp_path, *MIXED), no_index=True)
    [grid] = grids(binoc_vcs.render(changeset, "html"))
    for action, aspect in (("add", "added"), ("remove", "removed"), ("modify", "modified")):
        cells = [row[2] for row in grid["rows"] if row[0] == action]
        assert cells == extracted(changeset, "t.csv", f"rows_{aspect}")[1:]
    edits = [
        [cells[0], grid["columns"][int(n)]["name"], edit[0], cells[int(n)]]
        for _, _, cells, _, edits in grid["rows"]
        for n, edit in edits.items()
    ]
    assert edits == extracted(changeset, "t.csv", "cells_changed")[1:]
    assert len(edits) == 100


def test_past_the_limit_each_kind_has_room_and_the_commands_give_the_rest(empty):
    empty.commit({"a b.csv": MIXED[0]}, "v1")
    empty.commit({"a b.csv": MIXED[1]}, "v2")
    page = page_of(empty, "diff", "v1", "v2", "--max-rows", "9", "--key", "name")
    assert sorted(row[0] for row in grids(page)[0]["rows"]) == sorted(
        ["add", "modify", "remove"] * 3
    )
    assert "This page holds 9 of the 170 changed rows" in text(page)
    printed = [run(empty, command) for command in commands(page)]
    assert [len(lines) - 1 for lines in printed] == [40, 30, 100]
    assert printed[2][0].startswith("name,")


@pytest.mark.parametrize("how", [(), ("--staged",), ("--no-index", "old.csv", "data/t.csv")])
def test_the_commands_reach_data_that_is_not_committed(repo, how):
    repo.write({"data/t.csv": GROWN, "old.csv": EDITED})
    repo.git("add", "data")
    saving, extracting, *_ = commands(page_of(repo, "diff", *how, "--max-rows", "0"))
    assert run(repo, saving) + run(repo, extracting)[1:] == ["6,oak,30"]


def test_a_long_changelog_shares_its_room(empty, monkeypatch):
    monkeypatch.setattr(contents, "_CHANGELOG_ROWS", 30)
    for edited in (0, 60, 58):
        empty.commit({"t.csv": survey(60, range(edited))[1]})
    page = binoc_vcs.render(binoc_vcs.changelog(repo=empty.path), "html", repo=empty.path)
    assert [len(grid["rows"]) for grid in grids(page)] == [2, 14, 14]
    assert len(run(empty, commands(page)[-1])) == 61  # of the first commit


def test_values_that_history_withholds_are_not_in_a_changelog(repo):
    repo.commit({".binoc.yaml": "history: {values: never}"})
    repo.write(
        {"c.json": binoc(repo, "diff", "v1", "v2", "--format", "json", "--verbosity", "summary")}
    )
    page = page_of(repo, "changelog")
    assert ("birch" in page, "history.values keeps" in page, bool(commands(page))) == (
        False,
        True,
        True,
    )
    assert not grids(page_of(repo, "changelog", "c.json"))
    assert grids(page_of(repo, "diff", "v1", "v2"))


def test_without_the_data_the_examples_show_and_the_page_says_why(tmp_path):
    page = binoc_vcs.render(compare(*MIXED), "html")
    assert "The 170 changed rows are not listed here, as the data was not at hand" in text(page)
    assert ("Site 0300x" in page, grids(page)) == (True, [])

    changeset = binoc_vcs.diff(*sides(tmp_path, TREES, EDITED), no_index=True)
    (tmp_path / "b/t.csv").write_text(GROWN)
    assert "oak" not in binoc_vcs.render(changeset, "html")


def test_the_paths_that_a_changeset_file_names_are_not_read(repo):
    repo.write({"a.csv": TREES, "b.csv": GROWN})
    binoc(repo, "diff", "--no-index", "a.csv", "b.csv", "-q", "-o", "c.json")
    assert not grids(page_of(repo, "changelog", "c.json"))


def test_the_limit_on_examples_is_obeyed(repo):
    repo.write(
        {"a": "".join(f"{n}\n" for n in range(9)), "b": "".join(f"{n}x\n" for n in range(9))}
    )
    for most in (2, 0):
        repo.write({".binoc.yaml": f"output: {{markdown: {{max_examples_per_block: {most}}}}}"})
        assert page_of(repo, "diff", "--no-index", "a", "b").count("<ins") == most
    assert "<ins" not in page_of(repo, "diff", "v1", "v2", "--config", ".binoc.yaml")


def test_the_overview(repo):
    repo.commit({"Makefile": "all:\n", "data/u.csv": TREES, "old.csv": "k,v\n1,x\n2,y\n"}, "v3")
    repo.git("mv", "old.csv", "new.csv")
    narrow = re.sub(r",\w+\n", "\n", TREES).replace("cedar", "cedrus")
    repo.commit({"Makefile": "none:\n", "data/t.csv": narrow, "data/u.csv": ""}, "v4", "Trim it")
    said = text(page_of(repo, "diff", "v3", "v4"))
    commit, date = repo.git("log", "-1", "--format=%h %cs", "--abbrev=7").split()
    assert f"To {commit} {date} Trim it" in said
    assert said.startswith("repo: v3 → v4")
    for total in ("3 files changed", "1 file moved", "1 row modified", "1 column removed"):
        assert f"{total} |" in said
    assert "1 alarm data/u.csv Table emptied" in said
    assert said.index("Other files") < said.rindex("Makefile")
    assert "No alarms." in text(page_of(repo, "diff", "v1", "v2"))


def test_shards_lists_in_documents_and_claimed_files_have_their_rows(tmp_path):
    def files(version):
        header, *lines = survey(24, [5])[version].splitlines(keepends=True)
        records = [{"id": n, "box": {"w": n + version * (n == 3)}} for n in range(12)]
        return {
            "s/part-0.csv": header + "".join(lines[:12]),
            "s/part-1.csv": header + "".join(lines[12:]),
            "d.json": json.dumps(
                {"boxes": records, "tags": [{"id": n, "tag": f"t{n}"} for n in range(12 + version)]}
            ),
            **{f"{name}.csv": (TREES, EDITED)[version] for name in "uvw"},
        }

    found = grids(report(tmp_path, files(0), files(1)))
    names = sorted(row[1] for grid in found for row in grid["rows"])
    assert names == ["Site 0005x (id 5)", *["cedar (id 3)"] * 3, "id 12", "id 3"]
    [nested] = (row[4] for grid in found for row in grid["rows"] if row[1] == "id 3")
    assert nested["1"][2] == [["w", [["3", "", True]], [["4", "", True]]]]


def test_a_few_thumbnails_and_a_distribution_with_its_figures(tmp_path):
    def picture(shade):
        Image.new("RGB", (600, 300), (shade, 0, 0)).save(data := io.BytesIO(), "PNG")
        return data.getvalue()

    def files(version):
        labels = ["fraud" if n < 30 + 10 * version else "ok" for n in range(600)]
        labels += ["fraud", "fraud", "ok"] * 140 * version + ["fraud"] * 190 * version
        table = "id,label\n" + "".join(f"{n},{label}\n" for n, label in enumerate(labels))
        return {"t.csv": table, **{f"data/{n}.png": picture(n + 99 * version) for n in range(8)}}

    page = report(tmp_path, files(0), files(1))
    assert page.count('<img src="data:image/png') == 12
    assert "'fraud'5% → 42.1%" in text(page)
    assert "Changed cells by column of 600 matched rows label10" in text(page)


def test_the_timeline_follows_a_move_marks_columns_and_ends_with_the_table(empty):
    empty.commit({"a.csv": TREES, "keep.csv": "k,v\n1,x\n"})
    empty.commit({"a.csv": GROWN.replace("height", "metres")})
    empty.git("mv", "a.csv", "b.csv")
    empty.commit()
    empty.git("rm", "-q", "b.csv")
    empty.commit()
    empty.commit({"keep.csv": "k,v\n1,y\n"})
    _, line = timeline.of([*map(Section.of, binoc_vcs.changelog(repo=empty.path))])
    assert (line.path, [point.rows for point in line.points]) == ("b.csv", [5, 6, None])
    assert [point.schema for point in line.points] == ["", "1 column renamed ('height')", ""]
    assert max(end for _, end, _ in line.steps) == line.points[-1].x < 80


@pytest.mark.parametrize(
    ("old", "new", "marks"),
    [
        ("33", "34", [["3"], ["4"]]),
        ("a  b", "a b", [[" "], []]),
        ("Turkey", "Türkiye", [["Turkey"], ["Türkiye"]]),
        ("a\u200bb", "ab", [["\\u200b"], []]),
        ("caf\u00e9", "cafe\u0301", [["\\xe9"], ["e\\u0301"]]),
        (f"one {'and ' * 99}two", f"six {'and ' * 99}ten", [["one", "two"], ["six", "ten"]]),
    ],
)
def test_every_part_that_differs_is_marked(old, new, marks):
    assert [[r.text for r in runs if r.differs] for runs in values.contrast(old, new)] == marks


@settings(derandomize=True, max_examples=60, deadline=None)
@given(*[st.text("ab 1.,-", min_size=1, max_size=200)] * 2)
def test_marks_lose_no_text_and_what_is_not_marked_is_shared(old, new):
    both = values.contrast(old, new)
    assert ["".join(run.text for run in runs) for runs in both] == [old, new]
    assert len({"".join(run.text for run in runs if not run.differs) for runs in both}) == 1


def test_a_blank_does_not_look_like_the_word():
    assert len({markup.value(values.alone(v)) for v in ("", None, "blank", "(blank)", " ")}) == 5


def test_a_new_column_shows_in_every_row_and_an_ignored_one_in_none(tmp_path):
    header, *lines = survey(40, [7])[1].splitlines()
    wider = "\n".join([f"{header},owner", *(f"{line},o{n}" for n, line in enumerate(lines))])
    config = "dataset: {tables: {defaults: {ignore_columns: [zone]}}}"
    changeset = binoc_vcs.diff(*sides(tmp_path, survey(40)[0], wider, config), no_index=True)
    [grid] = grids(binoc_vcs.render(changeset, "html"))
    assert [column["name"] for column in grid["columns"]] == ["id", "name", "depth", "owner"]
    assert [row[2][-1] for row in grid["rows"]] == [f"o{n}" for n in range(40)]
    page = binoc_vcs.render(changeset, "html", max_rows=5)
    assert "shows the columns that came or went in 5 of 40 rows" in text(page)
    assert commands(page)[-1].endswith("t.csv columns_added")
