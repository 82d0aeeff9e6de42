import json
import subprocess
import sys
import time

import pytest
from support import EDITED, GROWN, TREES

import binoc_vcs

HEAD = "# Changelog\r\n\r\nBy hand,  caf\udce9. \r\n\r\n## [Unreleased]\r\n\r\nSoon.\r\n\r\n"
TAIL = "## 0.1\r\n\r\nOld, with no final newline"


def note(repo, commit="HEAD"):
    return repo.git("notes", "--ref=binoc", "show", commit).splitlines()


def grow(repo, commits):
    for n in range(commits):
        repo.commit({"data/t.csv": EDITED + "".join(f"{10 + k},t{k},1\n" for k in range(n + 1))})


def state(repo):
    changelog = repo.path / "CHANGELOG.md"
    return (
        repo.git("show-ref"),
        repo.git("ls-files", "-s"),
        changelog.exists() and changelog.read_bytes(),
    )


def test_a_changelog_is_the_same_with_notes_and_then_needs_no_data(repo):
    repo.commit({"README": "No data\n", "package.json": "{}"}, message="Prose")
    refs = repo.git("show-ref")
    computed = [repo.binoc("changelog", "--format", format) for format in ("markdown", "json")]
    assert repo.git("show-ref") == refs
    assert computed[0].index("Measure the cedar") < computed[0].index("Add the trees")
    assert "Prose" not in computed[0]
    assert "Recorded 3 commits" in repo.run("git", "binoc", "record", "--all").stderr
    assert "Recorded 0 commits; 3 already" in repo.run("git", "binoc", "record", "--all").stderr
    blob = repo.git("rev-parse", "v1:data/t.csv").strip()
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert [
        repo.binoc("changelog", "--format", format) for format in ("markdown", "json")
    ] == computed


def test_paths_ranges_and_files(repo):
    repo.commit({"u.csv": TREES + "9,x,1\n"}, message="Another")
    assert "Measure" not in repo.binoc("changelog", "--", "u.csv")
    assert [
        c.metadata["binoc-vcs.title"][:7] for c in binoc_vcs.changelog("v1..v2", repo=repo.path)
    ] == ["Measure"]
    repo.binoc("changelog", "-q", "-o", "all.json")
    assert repo.binoc("changelog", "all.json") == repo.binoc("changelog")


def test_eight_writers_lose_nothing(repo):
    grow(repo, 14)
    commits = repo.git("rev-list", "HEAD").split()
    argvs = [("record", f"{commits[n + 1]}~..{commits[n]}") for n in range(0, 14, 2)]
    argvs.append(("diff", "-q", "--note", "v1", "HEAD"))
    writers = [subprocess.Popen(["git", "binoc", *argv], cwd=repo.path) for argv in argvs]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert [len(note(repo, commit)) for commit in commits[:14]] == [2] + [1] * 13
    repo.git("fsck", "--strict")


def test_a_kill_at_any_moment_loses_nothing(repo):
    repo.binoc("record", "--all")
    script = (
        "import itertools, sys\n"
        "from binoc_vcs.git import notes, objects, repository\n"
        "store = objects.Objects(repository.Repository.find())\n"
        "for n in itertools.count():\n"
        "    notes.add(store, {sys.argv[1]: [b'%s %d' % (sys.argv[2].encode(), n)]})\n"
        "    print(sys.argv[2], n, flush=True)\n"
    )
    kept, head = note(repo), repo.git("rev-parse", "HEAD").strip()
    for turn in range(4):
        argv = [sys.executable, "-c", script, head, str(turn)]
        with subprocess.Popen(argv, cwd=repo.path, stdout=subprocess.PIPE, text=True) as writer:
            kept.append(writer.stdout.readline().strip())
            time.sleep(0.007 * turn)
            writer.kill()
        assert set(kept) <= set(note(repo))


def test_stale_joined_corrupt_and_newer_notes_are_recognised_and_kept(repo):
    repo.binoc("record")
    [stale] = note(repo)
    repo.write({"data/t.csv": GROWN})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    junk = [stale, "{not json", stale.replace('format":"1"', 'format":"9"')]
    repo.git("notes", "--ref=binoc", "add", "-m", "\n\n".join(junk))
    done = repo.run("git", "binoc", "changelog")
    assert "1 row added" in done.stdout
    assert "1 cell changed" not in done.stdout
    assert "not a changeset" in done.stderr
    assert "Upgrade" in done.stderr
    repo.binoc("record")
    assert note(repo)[:3] == junk
    assert len(note(repo)) == 4


def test_notes_need_no_identity(repo, monkeypatch):
    for name in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.delenv(f"GIT_{name}")
    repo.git("config", "user.useConfigOnly", "true")
    repo.binoc("record")
    assert len(note(repo)) == 1


def test_values_never_quotes_no_data(empty):
    def files(word):
        rows = "".join(
            f"secret{n},{word},{word}{n},{word}x{n * 7}y,{n + 7654 * len(word)}\n" for n in range(9)
        )
        return {
            "t.csv": f"{word} title,,,,\nid,a,b,c,n\n{rows}" + f"secret1,{word},,,1\n" * 3,
            "r.json": json.dumps({"m": word, "r": [{"v": word}]}),
        }

    config = (
        "history: {values: never}\ndataset: "
        "{tables: {entries: {t: {row_identity: {columns: [id]}}}}}"
    )
    empty.commit(files("secretA") | {".binoc.yaml": config})
    empty.commit(files("my-secretB"))
    empty.binoc("record", "--all")
    assert "cells changed" in note(empty)[0]
    assert "secret" not in empty.git("log", "-p", "refs/notes/binoc") + empty.binoc("release", "v1")


def test_diverged_clones_sync_without_loss(repo):
    hub = repo.clone("hub", "--bare")
    one, two = hub.clone("one"), hub.clone("two")
    two.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*")
    one.binoc("record", "v2")
    two.binoc("record", "v1")
    two.git("notes", "--ref=binoc", "add", "-m", "by hand", "v2")
    for clone in (one, two, one):
        clone.binoc("sync")
    for clone in (one, two, hub):
        assert (len(note(clone, "v1")), len(note(clone, "v2"))) == (1, 2)
        assert "refs/binoc" not in clone.git("show-ref")
    assert "no remote" in repo.error("sync")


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


def test_a_shallow_clone_shows_a_gap_until_it_has_the_notes(repo):
    repo.binoc("record", "--all")
    clone = repo.clone("shallow", "--depth=1")
    for options in ((), ("--releases",)):
        text = clone.binoc("changelog", *options)
        assert "lacks the history" in text
        assert "New " not in text
    assert "--unshallow" in clone.error("diff", "v1", "v2")
    clone.binoc("sync")
    assert "1 cell changed" in clone.binoc("changelog")


def test_without_tags_or_commits(empty):
    assert "No data changes" in empty.binoc("changelog", "--releases")
    empty.commit({"t.csv": TREES})
    assert "[Unreleased]" in empty.binoc("changelog", "--releases")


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
    assert ("yew" in text, "oak" in text, "### Changed" in text) == (True, False, True)
    assert "1 row added" in repo.git("cat-file", "tag", "v3")
    assert repo.git("status", "--short") == "M  README\n"
    repo.binoc("diff", "-q", "v2", "v3", "--note")  # finds the release's note current
    assert len(note(repo)) == 1
    assert "exists" in repo.error("release", "v3")


def test_old_tags_are_filled_in_once_and_in_order(repo):
    repo.commit({"data/t.csv": GROWN})
    repo.binoc("release", "v3")
    repo.binoc("changelog", "--releases", "--write")
    text = (repo.path / "CHANGELOG.md").read_text("utf-8")
    assert [line[:7] for line in text.splitlines() if line.startswith("## ")] == [
        "## [v3]",
        "## [v2]",
        "## [v1]",
    ]
    repo.binoc("changelog", "--releases", "--write")
    assert (repo.path / "CHANGELOG.md").read_text("utf-8") == text
    repo.write({"CHANGELOG.md": text.replace("<!-- binoc-vcs:end v2 -->", "")})
    assert "lacks its partner" in repo.error("changelog", "--releases", "--write")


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


def test_a_changelog_that_links_out_of_the_repository_is_refused(repo, tmp_path):
    (repo.path / "CHANGELOG.md").symlink_to(tmp_path / "outside.md")
    assert "leads out" in repo.error("release", "v3")
    assert not (tmp_path / "outside.md").exists()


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


def test_an_incomplete_block_is_replaced_only_while_nobody_has_edited_it(repo):
    file, blob = repo.path / "CHANGELOG.md", repo.git("rev-parse", "v2:data/t.csv").strip()
    stored = repo.path / ".git/objects" / blob[:2] / blob[2:]
    stored.rename(repo.path / "aside")
    repo.binoc("changelog", "--releases", "--write")
    incomplete = file.read_text("utf-8")
    (repo.path / "aside").rename(stored)
    edited = incomplete.replace("### Changed", "The cedar grew.")
    for text, replaced in ((edited, False), (incomplete, True)):
        repo.write({"CHANGELOG.md": text})
        repo.binoc("changelog", "--releases", "--write")
        assert ("1 cell changed" in file.read_text("utf-8")) == replaced
    repo.git("tag", "-d", "v2")
    assert "already has a block for v2" in repo.error("release", "v2")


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
