import json

from history_support import note
from support import GROWN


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
