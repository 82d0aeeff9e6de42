from dataclasses import replace

from gate_support import faults, people
from support import counts

from binoc_vcs.comparison.project import Project
from binoc_vcs.config import load
from binoc_vcs.config.model import Config
from binoc_vcs.workflows.init import init


def test_init_writes_keys_that_work_and_never_overwrites(repo):
    repo.commit({"odd [1].csv": "no,kind\n7,a\n8,a\n", "none.csv": "x,y\n1.5,2.5\n1.5,3.5\n"})
    repo.binoc("init")
    text = (repo.path / ".binoc.yaml").read_text("utf-8")
    assert "none.csv: no key fits" in text
    changeset = repo.diff("v1")
    assert counts(changeset, "data/t.csv")["matched_by"] == "declared-key"
    assert not changeset.diagnostics
    assert "already holds" in repo.error("init")
    assert (repo.path / ".binoc.yaml").read_text("utf-8") == text


def test_init_suggests_limits_that_pass_the_usual_change_and_fail_an_accident(empty):
    for week in range(12):
        rows = people(range(2 * week, 200 + 600 * week))
        empty.commit({"people.csv": "id,name,score\n" if week == 5 else rows})
    path, _ = init(Project.find(empty.path))
    text = path.read_text("utf-8")
    assert "# limits: {rows_removed: 2%, rows_added: 2000, cells_cleared: 0}" in text
    empty.commit({".binoc.yaml": text.replace("# limits:", "limits:")})
    empty.write({"people.csv": people(range(24, 7400))})
    assert not faults(empty)
    empty.write({"people.csv": people(range(24, 5000))})
    assert "rows removed (limit 2%)" in faults(empty)


def test_init_guards_releases_and_leaves_the_alarms_to_the_defaults(empty):
    empty.write({"people.csv": people(range(9))})
    empty.git("add", ".")
    path, _ = init(Project.find(empty.path))
    assert load.parse(path.read_bytes(), "c").check == replace(Config().check, on_release=True)
    assert "\n  fail_on" not in path.read_text("utf-8")
