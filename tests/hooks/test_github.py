"""The steps of the workflows in `hooks/github/`, run in local clones with a stand-in for `gh`."""

import json
import os
import shutil

import pytest
import yaml
from history_support import note
from packaging.requirements import Requirement
from support import ROOT, TREES

MARKER = "<!-- binoc-vcs:report -->"
GH = """#!/bin/sh
# Answers a listing from comments.json, and writes down any other call.
if [ "$2" = --paginate ]; then jq -r "$5" "$RUNNER_TEMP/comments.json"
else echo "$*" >"$RUNNER_TEMP/gh-call"; fi
"""


def load(name):
    return yaml.safe_load((ROOT / "hooks/github" / name).read_text())


def run_step(clone, workflow, name, **options):
    [job] = load(workflow)["jobs"].values()
    [script] = (step["run"] for step in job["steps"] if step.get("name", "").startswith(name))
    return clone.run("bash", "-e", "-c", script, **options).stdout


@pytest.fixture
def in_dvc(empty, tmp_path):
    """Two tags of a table that only a DVC remote holds."""
    empty.run("dvc", "init", "-q")
    empty.run("dvc", "remote", "add", "-q", "-d", "store", tmp_path / "store")
    empty.write({".binoc.yaml": "history: {changelog: docs/NEWS.md}"})
    for tag, text in (("v1", TREES), ("v2", "id,tree,height\n")):
        empty.write({"t.csv": text})
        empty.run("dvc", "add", "-q", "t.csv")
        empty.commit(tag=tag)
    empty.run("dvc", "push", "-q", "--all-tags")
    return empty


@pytest.mark.parametrize("workflow", ["pull-request.yml", "release.yml"])
def test_the_install_step_needs_nothing_that_forks_lack(workflow, empty, tmp_path):
    assert "vars." not in json.dumps(load(workflow))
    assert "secrets." not in json.dumps(load(workflow))
    packages = load(workflow)["env"]["PACKAGES"]
    assert Requirement(packages).extras == {"dvc"}
    given = run_step(
        empty,
        workflow,
        "Install",
        **stand_in(tmp_path, "pip", '#!/bin/sh\nprintf "%s\\n" "$@"'),
        PACKAGES=f"{packages} dvc-s3",
    )
    assert given.split("\n") == ["install", packages, "dvc-s3", ""]


def stand_in(folder, name, script):
    (folder / "bin").mkdir()
    (folder / "bin" / name).write_text(script)
    (folder / "bin" / name).chmod(0o755)
    return {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def test_both_workflows_fetch_dvc_data_and_find_the_changelog(in_dvc, tmp_path):
    hub = in_dvc.clone("hub", "--bare")
    summary = tmp_path / "summary"
    env = {"RANGE": "v1...v2", "RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    assert "t.csv" in run_step(hub.clone("gate"), "pull-request.yml", "Check", status=1, **env)
    run_step(hub.clone("report"), "pull-request.yml", "Report", **env)
    assert "5 rows" in summary.read_text()
    assert (tmp_path / "report.md").read_text().startswith(MARKER)

    runner = hub.clone("runner")
    in_dvc.commit(message="Meanwhile")
    in_dvc.git("push", "-q", hub.path, "main")
    run_step(runner, "release.yml", "Write", GITHUB_REF_NAME="v2")
    assert "5 rows" in hub.git("show", "main:docs/NEWS.md")
    assert hub.git("log", "-2", "--format=%s") == "Add v2 to the changelog\nMeanwhile\n"
    assert len(note(hub, "v2")) == 1


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
@pytest.mark.parametrize(
    ("author", "call"),
    [
        ("someone", "api repos/o/r/issues/7/comments "),
        ("github-actions[bot]", "issues/comments/2 "),
    ],
)
def test_only_the_workflows_own_comment_is_overwritten(empty, tmp_path, author, call):
    comments = [
        {"id": 1, "user": {"login": "github-actions[bot]"}, "body": "Another workflow"},
        {"id": 2, "user": {"login": author}, "body": f"{MARKER}\nEarlier"},
    ]
    (tmp_path / "comments.json").write_text(json.dumps(comments))
    env = {"RUNNER_TEMP": str(tmp_path), "GITHUB_REPOSITORY": "o/r", "NUMBER": "7"}
    run_step(empty, "pull-request.yml", "Comment", **env, **stand_in(tmp_path, "gh", GH))
    assert call in (tmp_path / "gh-call").read_text()


def test_the_check_fails_if_the_data_was_never_pushed(in_dvc, tmp_path):
    shutil.rmtree(tmp_path / "store")
    clone = in_dvc.clone("gate")
    assert "dvc push" in run_step(clone, "pull-request.yml", "Check", status=2, RANGE="v1...v2")
    assert "t.csv was not checked" in clone.run("git", "binoc", "check", "v1", "v2").stderr
    assert "t.csv: binoc.content-unavailable" in clone.binoc(
        "check", "v1", "v2", "--strict", status=1
    )
