from support import counts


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
