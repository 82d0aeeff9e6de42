"""The merge driver, as real git calls it."""

import json
import os
import resource
import shutil
import subprocess

import pytest
from merge_support import marked
from support import Repo, write

BASE = "id,tree,height\n1,elm,21\n2,ash,14\n3,fir,33\n4,cedar,27\n5,birch,21\n"
TALLER, TALLEST = BASE.replace("33", "34"), BASE.replace("33", "35")
OURS, THEIRS = TALLER + "6,oak,30\n", BASE.replace("fir", "larch") + "7,yew,9\n"
MERGED = OURS.replace("fir", "larch") + "7,yew,9\n"
PATH = "-my data/Bäume.csv"


def fork(repo, base=BASE, ours=OURS, theirs=THEIRS, path=PATH, also=()):
    """`main` has ours and `topic` theirs, and the driver is installed."""
    repo.commit({path: base, **dict(also)})
    repo.git("switch", "-qc", "topic")
    repo.commit({path: theirs})
    repo.git("switch", "-q", "main")
    repo.commit({path: ours})
    repo.binoc("install", "--merge-driver")
    return repo


def text(repo, path=PATH):
    return (repo.path / path).read_bytes().decode()


def unlabelled(repo, path=PATH):
    """From 2.44 on, git gives the driver its labels."""
    return text(repo, path).replace(" HEAD\n", " ours\n").replace(" topic\n", " theirs\n")


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_combining_branches(empty, command):
    done = fork(empty).run("git", command, "topic")
    assert (text(empty), empty.git("status", "--porcelain")) == (MERGED, "")
    assert f"{PATH}: merged ours (1 row added, 1 row edited) with theirs" in done.stderr


def test_revert_and_stash_pop(empty):
    for version in (BASE, OURS, MERGED):
        empty.commit({PATH: version})
    empty.binoc("install", "--merge-driver")
    empty.write({PATH: MERGED.replace("larch", "pine") + "8,bay,4\n"})
    empty.git("stash")
    empty.git("revert", "--no-edit", "HEAD~")
    assert text(empty) == THEIRS
    empty.git("stash", "pop")
    assert text(empty) == THEIRS.replace("larch", "pine") + "8,bay,4\n"


def test_a_conflict_has_the_markers_that_git_is_asked_for(empty):
    attributes = {".gitattributes": "*.csv conflict-marker-size=9\n"}
    fork(empty, theirs=TALLEST + "7,yew,9\n", also=attributes)
    done = empty.run("git", "-c", "merge.conflictStyle=diff3", "merge", "topic", status=1)
    assert f"{PATH}: id 3, height: base 33, ours 34, theirs 35\n" in done.stderr
    lines = [line.partition(" ")[0] for line in text(empty).splitlines()]
    assert lines[3:10] == ["<" * 9, "3,fir,34", "|" * 9, "3,fir,33", "=" * 9, "3,fir,35", ">" * 9]
    assert lines[-2:] == ["6,oak,30", "7,yew,9"]
    assert empty.git("status", "--porcelain").startswith("UU")


def test_one_new_id_in_two_places_is_a_conflict_though_the_lines_merge(empty):
    fork(empty, theirs=BASE.replace("1,elm", "6,yew,9\n1,elm")).git("merge", "topic", status=1)
    assert unlabelled(empty) == TALLER + marked("6,oak,30\n", "6,yew,9\n")


def test_a_file_added_on_both_branches(empty):
    empty.commit({"README": "Trees\n"})
    empty.git("switch", "-qc", "topic")
    empty.commit({"t.jsonl": '{"id": 1, "n": 5}\n{"id": 3, "n": 5}\n'})
    empty.git("switch", "-q", "main")
    empty.commit({"t.jsonl": '{"id": 1, "n": 5}\n{"id": 2, "n": 5}\n'})
    empty.binoc("install", "--merge-driver")
    empty.git("merge", "topic")
    assert text(empty, "t.jsonl") == "".join(f'{{"id": {n}, "n": 5}}\n' for n in (1, 2, 3))


def test_a_base_made_of_conflicting_ancestors_is_left_to_git(empty):
    fork(empty, ours=TALLER, theirs=TALLEST).git("branch", "old-main")
    for branch, other, kept in (("main", "topic", TALLER), ("topic", "old-main", TALLEST)):
        empty.git("switch", "-q", branch)
        empty.git("merge", "-s", "ours", other)
        assert text(empty) == kept
    done = empty.run("git", "merge", "main", status=1)
    assert "left to git's line merge, as base holds conflict markers" in done.stderr
    assert all(part in text(empty) for part in ("3,fir,34", "3,fir,35", "<<<<<<< "))


def test_line_ends_that_git_converts(empty):
    crlf = {
        name: version.replace("\n", "\r\n") for name, version in enumerate((BASE, OURS, MERGED))
    }
    fork(empty, base=crlf[0], ours=crlf[1])
    empty.git("-c", "core.autocrlf=true", "-c", "merge.renormalize=true", "merge", "topic")
    assert text(empty) == crlf[2]
    assert empty.git("ls-files", "--eol").startswith("i/lf")


def test_the_config_is_that_of_the_working_tree(empty):
    def piped(version):
        return version.replace(",", "|")

    entry = "{match: {source: {path: db/*.dump}}, parse: {delimiter: '|'}, "
    entry += "row_identity: {columns: [id]}}"
    fork(empty, *map(piped, (BASE, OURS, THEIRS)), path="db/t.dump")
    empty.write({".binoc.yaml": f"dataset: {{tables: {{entries: {{t: {entry}}}}}}}"})
    empty.binoc("install", "--merge-driver")
    done = empty.run("git", "merge", "topic", cwd="db")
    assert (text(empty, "db/t.dump"), "inferred" in done.stderr) == (piped(MERGED), False)


def test_a_data_package_gives_the_key(empty):
    schema = {"fields": [{"name": name} for name in ("id", "tree", "height")], "primaryKey": "tree"}
    package = json.dumps({"resources": [{"path": "t.csv", "schema": schema}]})
    ours, theirs = BASE.replace("3,fir", "30,fir"), TALLER
    fork(empty, BASE, ours, theirs, "db/t.csv", {"db/datapackage.json": package})
    done = empty.run("git", "merge", "topic")
    assert (text(empty, "db/t.csv"), "inferred" in done.stderr) == (ours.replace("33", "34"), False)


@pytest.mark.parametrize("fault", ["not installed", "broken config"])
def test_if_the_driver_cannot_run_git_merges_the_lines(empty, fault, tmp_path):
    fork(empty, ours=TALLER, theirs=TALLEST + "7,yew,9\n")
    path = os.environ["PATH"]
    if fault == "not installed":
        (path := tmp_path / "bin").mkdir()
        (path / "git").symlink_to(shutil.which("git"))
    else:
        empty.write({".binoc.yaml": marked("a: 1\n", "a: 2\n")})
    done = empty.run("git", "merge", "topic", status=1, PATH=str(path))
    assert f"{PATH}: left to git's line merge, as git-binoc wrote no result" in done.stderr
    assert (
        text(empty) == BASE.replace("3,fir,33\n", marked("3,fir,34\n", "3,fir,35\n")) + "7,yew,9\n"
    )


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_pointers_are_not_merged_as_rows(empty):
    empty.git("lfs", "install", "--local")
    fork(empty, also={".gitattributes": "*.csv filter=lfs -text\n"})
    done = empty.run("git", "merge", "topic", status=1)
    assert "as base is a pointer to data outside git" in done.stderr
    assert "<<<<<<<" in text(empty)


def test_install_respects_other_choices_and_uninstall_leaves_no_trace(empty):
    def drivers(*paths):
        answers = empty.git("check-attr", "merge", "--", *paths).splitlines()
        return [answer.rpartition(" ")[2] for answer in answers]

    own = 'big/*.csv filter=lfs merge=lfs\n"a log.csv" merge=union\nraw.tsv binary\n'
    empty.commit({".gitattributes": own, "my sub/.gitattributes": "*.csv -merge\n"})
    config = text(empty, ".git/config")
    empty.binoc("install")
    assert drivers("t.csv") == ["unspecified"]
    empty.binoc("install", "--merge-driver")
    assert drivers("t.csv", "a/T.TSV", "t.jsonl", "t.json") == [*["binoc"] * 3, "unspecified"]
    chosen = drivers("big/t.csv", "a log.csv", "raw.tsv", "my sub/a/t.csv")
    assert chosen == ["lfs", "union", "unset", "unset"]
    assert empty.binoc("install", "--driver", "--merge-driver").startswith("Already installed")
    empty.binoc("uninstall", "--driver")
    assert drivers("t.csv") == ["binoc"]
    empty.binoc("uninstall")
    assert text(empty, ".git/config") == config
    assert not (empty.path / ".git/info/attributes").exists()


@pytest.fixture
def folder(tmp_path):
    """Three plain files, outside any repository."""
    write(tmp_path / "plain", {"base": BASE, "ours": OURS, "theirs": THEIRS, "tall": TALLEST})
    return Repo(tmp_path / "plain")


def test_the_command_needs_no_repository(folder):
    (folder.path / "ours").chmod(0o755)
    assert not folder.binoc("merge", "base", "ours", "theirs")
    assert (text(folder, "ours"), (folder.path / "ours").stat().st_mode & 0o777) == (MERGED, 0o755)
    labels = ("-L", "mine", "-L", "old", "-L", "yours")
    folder.binoc("merge", "base", "ours", "tall", "--path", "t.csv", *labels, status=1)
    assert "<<<<<<< mine\n3,larch,34\n=======\n3,larch,35\n>>>>>>> yours\n" in text(folder, "ours")


def test_binary_content_keeps_ours_as_git_does(folder):
    folder.write({"theirs": b"PAR1\x15\0"})
    done = folder.run("git", "binoc", "merge", "base", "ours", "theirs", status=1)
    assert ("cannot merge binary files" in done.stderr, text(folder, "ours")) == (True, OURS)


def test_bad_input(folder):
    assert "Cannot read gone" in folder.error("merge", "base", "ours", "gone")
    assert "Cannot read ." in folder.error("merge", "base", ".", "theirs")
    assert text(folder, "ours") == OURS


def test_a_full_disk_leaves_ours_as_it_was(folder):
    def room_for_all_but_the_result():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(MERGED) - 1,) * 2)

    command = ["git-binoc", "merge", "base", "ours", "theirs"]
    options = {"cwd": folder.path, "capture_output": True, "text": True}
    done = subprocess.run(command, preexec_fn=room_for_all_but_the_result, **options)
    assert (done.returncode, text(folder, "ours")) == (2, OURS)
    assert "Cannot write ours: the disk is full" in done.stderr
    assert sorted(file.name for file in folder.path.iterdir()) == ["base", "ours", "tall", "theirs"]
