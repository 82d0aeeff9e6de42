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


def test_entries_name_the_author_or_whoever_tagged(repo):
    repo.write({".mailmap": "Field team <test@example.org>\n"})
    repo.git("tag", "-a", "-m", "Release", "v3", GIT_COMMITTER_NAME="Archive")
    entries = repo.json("changelog")
    assert {entry["metadata"]["binoc-vcs.author"] for entry in entries} == {"Field team"}
    releases = [c.metadata for c in binoc_vcs.changelog(repo=repo.path, releases=True)]
    authors = {m["binoc-vcs.title"]: m["binoc-vcs.author"] for m in releases}
    assert authors == {"v3": "Archive", "v2": "Field team", "v1": "Field team"}


def test_file_modes_are_not_published(repo):
    for files in ({}, {"data/t.csv": TREES}):
        repo.write(files)
        (repo.path / "data/t.csv").chmod(0o644 if files else 0o755)
        repo.commit(message="Edit" if files else "Mode alone")
    repo.binoc("changelog", "--write")
    for text in (repo.binoc("changelog"), (repo.path / "CHANGELOG.md").read_text("utf-8")):
        assert ("Edit" in text, "Mode alone" in text, "executable" in text) == (True, False, False)


def test_files_out_of_scope_are_counted_on_stderr(repo):
    flags = {f"flags/{n}.svg": f"<svg id='{n}'/>\n" for n in range(5)}
    repo.commit({"data/t.csv": TREES, "Makefile": "all:\n", ".hidden": "x\n"} | flags)
    notice = "6 changed files are out of scope: 5 .svg and 1 other."
    for argv in (["changelog", "v2.."], ["release", "v3", "--dry-run"]):
        done = repo.run("git", "binoc", *argv)
        assert (notice in done.stderr, "scope" in done.stdout) == (True, False)
    assert "scope" not in repo.run("git", "binoc", "changelog", "v2..", "--", "data").stderr
