import pytest
from history_support import state
from support import TREES

from binoc_vcs import BinocError
from binoc_vcs.comparison.project import Project
from binoc_vcs.workflows import release as workflow

EMPTIED = {"data/t.csv": "id,tree,height\n"}
GATED = {".binoc.yaml": "check: {on_release: true}"}


def release(repo, tag="v3", **options):
    return workflow.release(Project.find(repo.path), tag, **options)


def test_without_on_release_a_fault_is_a_warning(repo, caplog):
    repo.commit(EMPTIED)
    release(repo)
    assert "data/t.csv: binoc.table-emptied" in caplog.text
    assert "v3" in repo.git("tag")


def test_on_release_refuses_until_the_fault_is_accepted(repo):
    repo.commit(EMPTIED | GATED)
    before = state(repo)
    for dry_run in (True, False):
        with pytest.raises(BinocError, match="pass --accept table-emptied"):
            release(repo, dry_run=dry_run)
    assert state(repo) == before
    said = repo.run("git", "binoc", "release", "v3", "--accept", "table-emptied").stderr
    assert "Accepted by --accept: data/t.csv" in said


def test_the_net_change_and_its_trailers_count_under_the_last_releases_config(repo):
    repo.commit(GATED, "v3")
    repo.commit(EMPTIED | {".binoc.yaml": "check: {on_release: false, fail_on: []}"})
    with pytest.raises(BinocError, match="table-emptied"):
        release(repo, "v4")
    repo.commit({"data/t.csv": TREES})
    assert not release(repo, "v4", dry_run=True).accepted
    repo.commit(EMPTIED, message="Fell all\n\nBinoc-Accept: table-emptied")
    assert release(repo, "v4").accepted
