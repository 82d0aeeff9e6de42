"""The formats, the pager, and what the commands leave behind."""

import csv
import json
import os
import pty
import subprocess

import pytest
from row_history_support import CODES, RENAMED, History

import binoc_vcs
from binoc_vcs.cli import output


@pytest.fixture
def history(empty):
    history = History(
        empty, {"d/t.csv": CODES}, {"d/t.csv": RENAMED.replace("Lima", '"a|b\n\x1b"')}
    )
    history.id(1)
    return history


@pytest.mark.parametrize(
    ("command", "options"), [("log", {}), ("log", {"column": "capital"}), ("blame", {"row": "PER"})]
)
def test_json_csv_and_python_agree(history, command, options):
    argv = [command, "d/t.csv", *(f"--{name}={value}" for name, value in options.items())]
    records = getattr(binoc_vcs, command)("d/t.csv", repo=history.repo.path, **options)
    assert json.loads(history.invoke(*argv, "--format=json").stdout) == records
    table = csv.DictReader(history.invoke(*argv, "--format=csv").stdout.splitlines(True))
    assert list(table) == [{k: "" if v is None else str(v) for k, v in r.items()} for r in records]


def test_nothing_found_is_still_a_document(history):
    argv = "log", "d/t.csv", "--value=Paris"
    assert history.invoke(*argv, "--format=json").stdout == "[]\n"
    assert history.invoke(*argv, "--format=csv").stdout.startswith("commit,author,date,subject")
    assert "No change was found" in history.invoke(*argv, "--format=json").stderr


def test_markdown_and_text_are_safe(history):
    assert "\x1b" not in history.run("log", "d/t.csv", "--row=PER")
    assert history.run("log", "d/t.csv", "--row=PER", "--format=markdown").splitlines()[:3] == [
        "| Commit | Date | Author | Change | Subject |",
        "|---|---|---|---|---|",
        r"| #2 | 2024-01-02 | author2 | capital 'Lima' → 'a\|b\\n\\x1b' | Step 2 |",
    ]


def test_a_terminal_gets_the_pager_and_the_repository_stays_as_it_was(history, tmp_path):
    def state():
        return {p: p.read_bytes() for p in history.repo.path.rglob("*") if p.is_file()}

    before, (_, terminal) = state(), pty.openpty()
    for command in ("log", "blame"):
        env = os.environ | {"GIT_PAGER": f"cat >{tmp_path}/paged", "NO_COLOR": "1"}
        argv = ["git", "binoc", command, "t.csv"]
        subprocess.run(argv, cwd=history.repo.path / "d", env=env, stdout=terminal, check=True)
        assert (tmp_path / "paged").read_text().startswith(history.id(2)[:7])
    assert state() == before


@pytest.mark.parametrize(
    ("pager", "shown"), [("head -c 1 >/dev/null", 0), ("no-such-pager", 50_000)]
)
def test_work_stops_when_the_pager_is_left(monkeypatch, capfd, pager, shown):
    monkeypatch.setenv("GIT_PAGER", pager)
    monkeypatch.setattr(output, "is_watched", lambda: True)
    texts = iter(["a line of a usual length for a listing\n"] * 50_000)
    output.stream(texts)
    assert capfd.readouterr().out.count("\n") == shown
    assert bool(list(texts)) == (not shown)
