import binoc_vcs


def test_merges_and_a_tag_on_a_second_parent(repo):
    repo.git("checkout", "-qb", "side")
    repo.commit({"side.csv": "a,b\n1,x\n"}, "v3", "On the side")
    repo.git("checkout", "-q", "main")
    repo.commit({"main.csv": "c,d\n2,y\n"}, message="On main")
    repo.git("merge", "-q", "--no-edit", "side")
    by_commit = repo.binoc("changelog")
    assert ("On the side" in by_commit, by_commit.count("side.csv")) == (False, 1)
    releases = binoc_vcs.changelog(repo=repo.path, releases=True)
    found = [(c.metadata["binoc-vcs.title"], [n.path for n in c.root.children]) for c in releases]
    assert found == [
        ("Unreleased", ["main.csv"]),
        ("v3", ["side.csv"]),
        ("v2", ["data"]),
        ("v1", ["data"]),
    ]


def test_a_merged_hotfix_is_counted_from_the_higher_release(repo, monkeypatch):
    repo.git("checkout", "-qb", "fixes", "v1")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00")
    repo.commit({"fix.csv": "a,b\n1,x\n"}, "v1.1")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-edit", "fixes")
    done = repo.run("git", "binoc", "release", "v3")
    assert ("fix.csv" in done.stdout, "t.csv" in done.stdout) == (True, False)
    assert "Counted from v2." in done.stderr


def test_an_alias_does_not_take_the_change_of_a_release(repo):
    repo.git("tag", "latest")
    releases = binoc_vcs.changelog(repo=repo.path, releases=True)
    found = {c.metadata["binoc-vcs.title"]: c.changed for c in releases}
    assert found == {"latest": False, "v2": True, "v1": True}
