import re

import pytest
from support import EDITED, TREES

EMPTIED = "id,tree,height\n"


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        (EMPTIED, "table-emptied"),
        (TREES + TREES, "header-repeated"),
        (TREES.replace("ash", "\ufffdsh"), "text-damaged"),
        (TREES + "6,Ã©rable,3\n", "text-damaged"),
    ],
)
def test_the_gate_cannot_be_relaxed_and_lets_the_repair_through(repo, text, tag):
    repo.commit(
        {"data/t.csv": text, ".binoc.yaml": "check: {fail_on: []}\ndataset: {exclude: [data]}"}
    )
    assert f"data/t.csv: binoc.{tag}" in repo.binoc("check", "v2", "HEAD", status=1)
    repo.write({"data/t.csv": TREES, ".binoc.yaml": None})
    assert repo.binoc("check", "v2") == ""
    repo.commit({"data/t.csv": text})
    repo.write({"data/t.csv": TREES})
    assert repo.binoc("check") == ""


def test_an_error_policy_judges_the_new_side_in_a_check(repo):
    config = (
        "dataset: {tables: {defaults: {row_identity: {columns: [id], on_duplicate_key: error}}}}"
    )
    repo.commit({"data/t.csv": TREES + "5,yew,9\n", ".binoc.yaml": config}, "bad")
    assert "'id' has 1 repeated value (such as '5')" in repo.binoc("check", "v2", "bad", status=1)
    repo.commit({"data/t.csv": TREES})
    assert repo.binoc("check", "bad", "HEAD") == ""
    assert "data/t.csv" in repo.error("diff", "bad", "HEAD")
    assert "repeated value" in repo.binoc("changelog")


def test_a_change_cannot_ignore_a_column_or_drop_a_policy_to_pass(repo):
    def defaults(settings):
        return {".binoc.yaml": f"dataset: {{tables: {{defaults: {{{settings}}}}}}}"}

    repo.commit(defaults("row_identity: {columns: [id], on_duplicate_key: error}"))
    repo.write(
        {"data/t.csv": EDITED.replace("ash", "\ufffdsh")} | defaults("ignore_columns: [tree]")
    )
    assert "text-damaged" in repo.binoc("check", status=1)
    repo.write({"data/t.csv": EDITED + "5,yew,9\n"} | defaults(""))
    assert "repeated value" in repo.binoc("check", status=1)
    repo.write(defaults("row_identity: {columns: [id, tree], on_duplicate_key: error}"))
    assert repo.binoc("check") == ""


def test_a_misspelt_tag_does_not_turn_the_gate_off(repo):
    repo.write({".binoc.yaml": "check:\n  fail_on: [mine.own, move.modified, table-emptyed]"})
    said = repo.error("check")
    assert "line 2" in said
    assert "Did you mean 'binoc.table-emptied'?" in said


def test_no_file_name_makes_a_line_an_actions_command(repo):
    names = ("::warning::x", " ::error::y", "a##[error]z", "b\n::notice::w")
    repo.commit({f"{name}.csv": TREES for name in names})
    repo.commit({f"{name}.csv": EMPTIED for name in names} | {"##[group]bad.zip": "x"})
    done = repo.run("git", "binoc", "check", "HEAD~", "HEAD", status=1)
    assert done.stdout.count("table-emptied") == len(names)
    assert "bad.zip" in done.stdout + done.stderr
    assert not re.search(r"(?m)^\s*::|##\[", done.stdout + done.stderr)
