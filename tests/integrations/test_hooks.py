import json
import os
import shutil
from pathlib import Path

import yaml
from support import EDITED, ROOT, TREES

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


def test_a_merge_is_recorded_and_a_rebase_is_left_alone(repo):
    repo.git("checkout", "-qb", "side", "v1")
    repo.commit({"u.csv": TREES + "8,x,1\n"})
    repo.binoc("install", "--hooks")
    assert "binoc" not in repo.run("git", "rebase", "main", GIT_TRACE="1").stderr
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "--no-edit", "side")
    assert "u.csv" in repo.git("notes", "--ref=binoc", "show")


def test_the_pre_commit_framework_runs_all_the_hooks(repo):
    """With this environment's scripts; the install test lets pre-commit build its own."""
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    config = {
        "repos": [{"repo": "local", "hooks": [hook | {"language": "system"} for hook in hooks]}]
    }
    repo.commit({".pre-commit-config.yaml": json.dumps(config)})
    repo.run("pre-commit", "validate-manifest", ROOT / ".pre-commit-hooks.yaml")
    repo.run("pre-commit", "install", "-t", "pre-commit", "-t", "post-commit", "-t", "post-merge")
    repo.write({"data/t.csv": EMPTIED})
    assert "binoc.table-emptied" in repo.run("git", "commit", "-am", "Oops", status=1).stderr
    repo.write({"data/t.csv": OAK})
    assert "1 row added" in repo.run("git", "commit", "-am", "Oak").stderr
    assert "1 row added" in repo.git("notes", "--ref=binoc", "show")
    other = repo.clone("other")
    for n in range(3):
        other.commit({f"{n}.csv": f"k,v\n{n},x\n"})
    repo.git("pull", "-q", other.path)
    for n in range(3):
        assert f"{n}.csv" in repo.git("notes", "--ref=binoc", "show", f"HEAD~{2 - n}")


def test_an_earlier_hook_keeps_its_name_and_another_difftool_its_turn(repo):
    repo.write({".git/hooks/pre-commit": '#!/usr/bin/env sh\necho "I am $(basename "$0")"\n'})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.binoc("install")
    assert "I am pre-commit\n" in repo.run("git", "commit", "--allow-empty", "-m", "x").stderr
    assert repo.git("difftool", "-y", "-x", "echo other", "v1", "v2").startswith("other")
    assert "1 cell changed" in repo.git("difftool", "-y", "-t", "binoc", "v1", "v2")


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


def test_the_gate_hook_reads_the_trailer_and_shares_its_script(repo):
    before = git_folder(repo)
    repo.binoc("install")
    assert not (repo.path / ".git/hooks/commit-msg").exists()
    assert "gate" in repo.binoc("install", "--gate")
    repo.binoc("install", "--commit-message")
    repo.binoc("uninstall", "--hooks")
    repo.write({"data/t.csv": EMPTIED})
    said = repo.run("git", "commit", "-am", "Fell all", status=1).stderr
    assert "add the line `Binoc-Accept: table-emptied`" in said
    done = repo.run("git", "commit", "-am", "Fell all", "--trailer", "Binoc-Accept: table-emptied")
    assert "Accepted by this commit: data/t.csv" in done.stderr
    without_us = f"{Path(shutil.which('git')).parent}{os.pathsep}{os.defpath}"
    said = repo.run("git", "commit", "--allow-empty", "-m", "x", status=1, PATH=without_us).stderr
    assert "not on PATH" in said
    repo.binoc("install", "--commit-message")
    repo.binoc("uninstall", "--gate")
    assert (repo.path / ".git/hooks/commit-msg").read_text() == (
        ROOT / "hooks/commit-msg"
    ).read_text()
    repo.binoc("install", "--gate")
    repo.binoc("uninstall")
    assert git_folder(repo) == before


def test_the_gate_hook_lets_an_accepted_branch_be_merged_and_no_other(repo):
    for branch, message in ("meant", "x\n\nBinoc-Accept: table-emptied"), ("slip", "x"):
        repo.git("checkout", "-qb", branch, "v2")
        repo.commit({"data/t.csv": EMPTIED}, message=message)
    repo.git("checkout", "-q", "main")
    repo.binoc("install", "--gate")
    repo.run("git", "merge", "--no-ff", "--no-edit", "slip", status=1)
    repo.git("merge", "--abort")
    assert "Accepted by" in repo.run("git", "merge", "--no-ff", "--no-edit", "meant").stderr


def test_under_the_framework_the_hook_with_the_message_decides(repo):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    both = [h | {"language": "system"} for h in hooks if h["id"] in ("binoc-check", "binoc-gate")]
    repo.commit(
        {".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": both}]})}
    )
    repo.run("pre-commit", "install", "-t", "pre-commit", "-t", "commit-msg")
    repo.write({"data/t.csv": EMPTIED})
    for skip in ("", "binoc-gate"):
        said = repo.run("git", "commit", "-am", "Oops", status=1, SKIP=skip).stderr
        assert ("SKIP=binoc-check" in said) == bool(skip)
    assert "Accepted" in repo.run("git", "commit", "-am", "x\n\nBinoc-Accept: table-emptied").stderr
