"""Drafts, the gate and git's own tools, through the real git and pre-commit."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from support import EDITED, GROWN, ROOT, TREES

OAK = EDITED + "6,oak,30\n"
EMPTIED = "id,tree,height\n"


def git_folder(repo):
    files = (
        path
        for part in ("config", "info", "hooks", "binoc")
        for path in [repo.path / ".git" / part, *(repo.path / ".git" / part).rglob("*")]
    )
    return {path: path.is_file() and path.read_bytes() for path in files if path.exists()}


def test_install_is_idempotent_keeps_hooks_running_and_leaves_no_trace(repo):
    repo.write({".git/hooks/pre-commit": "#!/bin/sh\necho earlier hook\ntest ! -e stop\n"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    before = git_folder(repo)
    assert "Kept the existing pre-commit hook" in repo.binoc("install")
    assert repo.binoc("install") == "Already installed; nothing was changed.\n"
    repo.write({"data/t.csv": OAK})
    said = repo.run("git", "commit", "-am", "Oak").stderr
    assert "earlier hook\n- **data/t.csv**: 1 row added" in said
    assert "oak" in (repo.path / ".git/binoc/draft.md").read_text("utf-8")
    assert "1 row added" in repo.git("notes", "--ref=binoc", "show")
    assert repo.git("log", "-1", "--format=%B").strip() == "Oak"
    repo.write({"stop": ""})
    repo.run("git", "commit", "--allow-empty", "-m", "blocked", status=1)
    repo.binoc("uninstall")
    assert git_folder(repo) == before


def test_first_and_partial_commits_with_a_hooks_path_and_the_message(empty):
    empty.git("config", "core.hooksPath", ".git/own")
    empty.binoc("install", "--hooks", "--commit-message")
    empty.commit({"a.csv": TREES, "b.csv": "k,v\n1,x\n"}, message="First")
    assert "New table (3 columns, 5 rows)" in empty.git("log", "-1", "--format=%b")
    empty.write({"a.csv": GROWN, "b.csv": "k,v\n2,y\n"})
    empty.git("add", "b.csv")
    empty.git("commit", "-m", "Only a", "a.csv")
    assert (
        empty.git("log", "-1", "--format=%B").strip()
        == "Only a\n\nData changes, by git binoc:\n\n- **a.csv**: 1 row added"
    )


def test_a_merge_is_recorded_and_a_rebase_is_left_alone(repo):
    repo.git("checkout", "-qb", "side", "v1")
    repo.commit({"u.csv": TREES + "8,x,1\n"})
    repo.binoc("install", "--hooks")
    assert "binoc" not in repo.run("git", "rebase", "main", GIT_TRACE="1").stderr
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "--no-edit", "side")
    assert "u.csv" in repo.git("notes", "--ref=binoc", "show")


def test_a_draft_never_fails(repo):
    repo.write({"data/t.csv": OAK})
    repo.git("add", "-A")
    assert "gave up" in repo.run("git", "binoc", "draft", "--timeout", "0").stderr
    repo.write({".binoc.yaml": "datset: {}"})
    assert "datset" in repo.run("git", "binoc", "draft").stderr


def test_a_commit_without_data_imports_nothing_heavy(repo):
    repo.write({"README": "More\n", "package.json": '{"a": 1}'})
    repo.git("add", "-A")
    for command in ("draft", "record"):
        done = repo.run("git", "binoc", command, PYTHONPROFILEIMPORTTIME="1", BINOC_VCS_IN_HOOK="1")
        modules = {line.rpartition(" ")[2] for line in done.stderr.splitlines()}
        assert "binoc_vcs.engine.compare" in modules
        assert not modules & {"polars", "dvc", "numpy"}
        repo.commit()


def test_the_pre_commit_framework_runs_all_three_hooks(repo):
    """With this environment's scripts; the install test lets pre-commit build its own."""
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    config = {
        "repos": [{"repo": "local", "hooks": [hook | {"language": "system"} for hook in hooks]}]
    }
    repo.commit({".pre-commit-config.yaml": json.dumps(config)})
    repo.run("pre-commit", "validate-manifest", ROOT / ".pre-commit-hooks.yaml")
    repo.run("pre-commit", "install", "-t", "pre-commit", "-t", "post-commit")
    repo.write({"data/t.csv": EMPTIED})
    assert "binoc.table-emptied" in repo.run("git", "commit", "-am", "Oops", status=1).stderr
    repo.write({"data/t.csv": OAK})
    assert "1 row added" in repo.run("git", "commit", "-am", "Oak").stderr
    assert "1 row added" in repo.git("notes", "--ref=binoc", "show")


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


def test_the_difftool_works_per_file_and_per_folder_under_the_config(repo):
    repo.binoc("install", "--difftool")
    repo.commit(
        {
            "new.csv": "a,b\n1,x\n",
            ".binoc.yaml": "dataset: {tables: [{path: data/t.csv, columns: [tree]}]}",
        }
    )
    for options in ((), ("--dir-diff",)):
        text = repo.git("difftool", "-y", "-t", "binoc", *options, "v1", "HEAD", cwd="data")
        assert "Changed: cedar: height '33' → '34'" in text
        assert "**new.csv**: New table" in text


def test_the_driver_summarises_data_and_passes_the_rest_on(repo):
    repo.binoc("install", "--driver")
    repo.commit({"package.json": '{\n"a": 1\n}\n', "gone.csv": "k,v\n1,x\n"}, "v3")
    repo.commit(
        {
            "package.json": '{\n"a": 2\n}\n',
            "gone.csv": None,
            "data/t.csv": None,
            "data/-u.csv": OAK,
            "bad.zip": "x",
        }
    )
    text = repo.git("diff", "v3", "HEAD", cwd="data")
    for said in (
        '-"a": 1\n+"a": 2',
        "Table removed",
        "rename from data/t.csv, rename to data/-u.csv",
        "1 row added",
        "not a zip",
    ):
        assert said in text
    assert "1 cell changed" in repo.git("log", "-p", "--ext-diff", "v2")
    assert repo.binoc("driver", "x.csv") == "* Unmerged path x.csv\n"
    repo.write({".binoc.yaml": "datset: {}"})
    assert "datset" in repo.git("diff", "v1", "v2")


def test_an_earlier_hook_keeps_its_name_and_another_difftool_its_turn(repo):
    repo.write({".git/hooks/pre-commit": '#!/usr/bin/env sh\necho "I am $(basename "$0")"\n'})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.binoc("install")
    assert "I am pre-commit\n" in repo.run("git", "commit", "--allow-empty", "-m", "x").stderr
    assert repo.git("difftool", "-y", "-x", "echo other", "v1", "v2").startswith("other")
    assert "1 cell changed" in repo.git("difftool", "-y", "-t", "binoc", "v1", "v2")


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


def test_an_earlier_hook_finds_its_name_and_its_neighbours_in_any_language(repo):
    python = (
        "#!/usr/bin/env python\nimport pathlib, sys\nme = pathlib.Path(sys.argv[0])\n"
        "far = me.resolve().parent / 'far'\n"
        "print(me.name, (me.parent / 'near').read_text(), far.read_text())"
    )
    repo.write({"scripts/run": python, "scripts/far": "far", ".git/hooks/near": "near"})
    (repo.path / "scripts/run").chmod(0o755)
    (repo.path / ".git/hooks/pre-commit").symlink_to("../../scripts/run")
    repo.binoc("install", "--hooks")
    assert "pre-commit near far" in repo.run("git", "commit", "--allow-empty", "-m", "x").stderr
    assert not list(repo.path.glob(".git/hooks.*"))


def test_the_summary_in_a_message_is_never_stale_alone_or_below_the_trailers(repo):
    repo.binoc("install", "--commit-message")
    repo.write({"data/t.csv": OAK})
    assert "no subject" in repo.run("git", "commit", "-a", GIT_EDITOR="true", status=1).stderr
    repo.git("commit", "-sam", "Oak")
    repo.git("commit", "--amend", "--no-edit")
    assert "1 row added" in repo.git("log", "-1", "--format=%b")
    assert repo.git("log", "-1", "--format=%(trailers)").startswith("Signed-off-by")
    repo.write({"data/t.csv": OAK + "7,yew,9\n"})
    repo.git("commit", "-a", "--amend", "--no-edit")
    assert repo.git("log", "-1", "--format=%B").startswith("Oak\n\nSigned-off-by")


def test_git_diff_goes_on_where_the_driver_cannot_be_found(repo):
    repo.binoc("install", "--driver")
    path = str(Path(shutil.which("git")).parent)
    assert "data/t.csv differs" in repo.git("diff", "v1", "v2", PATH=path)


def test_a_misspelt_tag_does_not_turn_the_gate_off(repo):
    repo.write({".binoc.yaml": "check:\n  fail_on: [mine.own, move.modified, table-emptyed]"})
    said = repo.error("check")
    assert "line 2" in said
    assert "Did you mean 'binoc.table-emptied'?" in said
