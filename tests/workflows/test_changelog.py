from support import TREES

import binoc_vcs


def test_paths_ranges_and_files(repo):
    repo.commit({"u.csv": TREES + "9,x,1\n"}, message="Another")
    assert "Measure" not in repo.binoc("changelog", "--", "u.csv")
    assert [
        c.metadata["binoc-vcs.title"][:7] for c in binoc_vcs.changelog("v1..v2", repo=repo.path)
    ] == ["Measure"]
    repo.binoc("changelog", "-q", "-o", "all.json")
    assert repo.binoc("changelog", "all.json") == repo.binoc("changelog")


def test_without_tags_or_commits(empty):
    assert "No data changes" in empty.binoc("changelog", "--releases")
    empty.commit({"t.csv": TREES})
    assert "[Unreleased]" in empty.binoc("changelog", "--releases")
