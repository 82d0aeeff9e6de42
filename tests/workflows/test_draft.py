from support import EDITED

OAK = EDITED + "6,oak,30\n"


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


def test_a_draft_keeps_to_a_stricter_config_that_is_not_staged(repo):
    repo.commit({".binoc.yaml": "history: {values: always}"})
    repo.write({"data/t.csv": OAK})
    repo.git("add", "-A")
    repo.write({".binoc.yaml": "history: {values: never}"})
    assert repo.binoc("draft") == "- **data/t.csv**: 1 row added (5 → 6)\n"
