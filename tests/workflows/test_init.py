import json
from dataclasses import replace
from itertools import product

from gate_support import faults, people
from stories_support import WRITERS, edited, zoo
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


def test_init_finds_a_flawless_key_and_proposes_a_label(empty):
    rows = zoo()
    panel = product(("DE", "FR"), (2020, 2021), "FM", range(3), ("wed", "single"))
    tables = {
        "plain.csv": rows,
        "blank.csv": edited(rows, lambda r: {"tag": "", "born": "2020-01-01"}, slice(1)),
        "panel.csv": [
            dict(zip(("land", "year", "sex", "age", "state"), row, strict=True), count=n * n)
            for n, row in enumerate(panel)
        ],
        "counts.csv": [{"deaths": r["cm"] * 37 + n, "rate": r["kg"]} for n, r in enumerate(rows)],
    }
    tables["blank.csv"][1]["born"] = "2020-01-01"
    empty.commit({name: WRITERS["csv"](table) for name, table in tables.items()})
    path, keyed = init(Project.find(empty.path))
    entries = load.parse(path.read_bytes(), "c").dataset.tables.entries
    assert {name: (e.row_identity.columns, e.label) for name, e in entries.items()} == {
        "plain.csv": (("tag",), ("name",)),
        "blank.csv": (("name",), None),
        "panel.csv": (("land", "year", "sex", "age", "state"), None),
    }
    assert keyed == 3


def test_a_data_package_is_not_proposed_as_a_table(repo):
    resources = [{"name": name, "path": f"{name}.csv"} for name in "ab"]
    repo.commit({"datapackage.json": json.dumps({"resources": resources})})
    repo.binoc("init")
    assert "/datapackage.json" not in (repo.path / ".binoc.yaml").read_text()
