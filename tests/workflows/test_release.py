import pytest
from history_support import note, state
from support import EDITED, GROWN

HEAD = "# Changelog\r\n\r\nBy hand,  caf\udce9. \r\n\r\n## [Unreleased]\r\n\r\nSoon.\r\n\r\n"
TAIL = "## 0.1\r\n\r\nOld, with no final newline"


def test_a_release_states_the_net_change_and_spares_the_users_text(repo):
    repo.commit(
        {
            "data/t.csv": EDITED + "6,oak,30\n7,yew,9\n",
            "CHANGELOG.md": (HEAD + TAIL).encode("utf-8", "surrogateescape"),
        }
    )
    repo.commit({"data/t.csv": EDITED + "7,yew,9\n"})
    repo.write({"README": "staged, and no data\n"})
    repo.git("add", "README")
    before = state(repo)
    printed = repo.run("git", "binoc", "release", "v3", "--dry-run")
    assert state(repo) == before
    assert "minor" in printed.stderr
    assert repo.binoc("release", "v3") == printed.stdout
    text = (repo.path / "CHANGELOG.md").read_bytes().decode("utf-8", "surrogateescape")
    assert text.startswith(HEAD + "<!-- binoc-vcs:begin v3 -->\r\n## [v3] - ")
    assert text.endswith(TAIL)
    assert ("yew" in text, "oak" in text, "### Added" in text) == (True, False, True)
    message = repo.git("tag", "--list", "--format=%(contents:body)", "v3").strip()
    assert message == printed.stdout.split("\n\n")[1] == "data/t.csv has 1 row added."
    assert repo.git("status", "--short") == "M  README\n"
    repo.binoc("diff", "-q", "v2", "v3", "--note")  # finds the release's note current
    assert len(note(repo)) == 1
    assert "exists" in repo.error("release", "v3")


@pytest.mark.parametrize(
    "obstacle", ["hooks/pre-commit", "refs/tags/v3.lock", "refs/notes/binoc/x"]
)
def test_a_release_that_fails_at_any_step_leaves_no_trace(repo, obstacle):
    repo.commit({"data/t.csv": GROWN})
    head = repo.git("rev-parse", "HEAD")
    repo.write({f".git/{obstacle}": "#!/bin/sh\nexit 1\n" if "hooks" in obstacle else head})
    (repo.path / ".git" / obstacle).chmod(0o755)
    before = state(repo)
    repo.error("release", "v3")
    assert state(repo) == before


def test_data_that_moves_with_its_include_pattern_is_followed(repo):
    repo.commit({".binoc.yaml": "dataset: {include: [data/**]}"}, "v3")
    moved = {"data/t.csv": None, "tables/t.csv": EDITED.replace("5,fir,40\n", "")}
    repo.commit(moved | {".binoc.yaml": "dataset: {include: [tables/**]}"})
    assert "1 row removed" in repo.binoc("release", "v4", "--dry-run")


def test_the_repair_of_a_released_key_fault_can_be_released(repo):
    config = "dataset: {tables: [{path: data/t.csv, columns: [id], on_duplicate_key: error}]}"
    repo.commit({"data/t.csv": EDITED + "5,yew,9\n", ".binoc.yaml": config}, "v3")
    repo.commit({"data/t.csv": EDITED})
    assert "1 row removed" in repo.binoc("release", "v4")
