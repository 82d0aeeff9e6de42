from support import TREES

from binoc_vcs.git.repository import Repository
from binoc_vcs.integrations.storage_moves import handed_over, taken_over


def test_history_is_walked_once_until_a_ref_moves(empty, tmp_path, monkeypatch):
    empty.commit({".dvc/config": "", "d/t.csv": TREES, "u.csv": TREES})
    empty.commit({"d/t.csv": None, "d.dvc": "outs: []\n"})
    repository, trace = Repository.find(empty.path), tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))
    assert handed_over(repository, "d/t.csv", added=False)
    assert not handed_over(repository, "u.csv", added=False)
    assert taken_over(repository, ["d", "u.csv"], added=True) == {"d"}
    assert trace.read_text().count("git log") == 1

    empty.git("mv", "u.csv", "u.csv.dvc")
    assert handed_over(repository, "u.csv", added=False)
    empty.git("checkout", "-q", "--detach")
    empty.commit()
    assert handed_over(repository, "u.csv", added=False)
    assert trace.read_text().count("git log") == 2
