import json
import re
import sys

from history_support import note, without_blob
from support import GROWN

import binoc_vcs
from binoc_vcs.comparison.project import Project
from binoc_vcs.history.store import RecordCounts
from binoc_vcs.version import __version__
from binoc_vcs.workflows import record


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


def texts(repo, **options):
    return binoc_vcs.render(binoc_vcs.changelog(repo=repo.path, **options))


def rewrite_note(repo, old, new):
    [line] = note(repo)
    assert old in line
    repo.git("notes", "--ref=binoc", "add", "-f", "-m", line.replace(old, new))


def recorded(repo):
    return record.record(Project.find(repo.path))


def test_a_note_by_older_rules_is_made_again_or_else_used(repo):
    recorded(repo)
    rewrite_note(repo, f"binoc {__version__}", "binoc 0.0.1")
    rewrite_note(repo, "1 cell changed", "Older words")
    older = note(repo)
    assert "Older words" not in texts(repo)
    with without_blob(repo, "v2:data/t.csv"):
        assert ("Older words" in texts(repo), "stored note" in texts(repo)) == (True, False)
        assert recorded(repo) == RecordCounts(kept=1)
    assert (recorded(repo), recorded(repo)) == (RecordCounts(recorded=1), RecordCounts(current=1))
    assert note(repo)[:1] == older
    with without_blob(repo, "v2:data/t.csv"):
        assert "Older words" not in texts(repo)


def test_a_note_made_with_a_further_pack_is_current(repo):
    recorded(repo)
    rewrite_note(repo, f"binoc {__version__}", f"binoc {__version__}, fasta 1.0")
    assert recorded(repo) == RecordCounts(current=1)


def test_what_a_missing_extra_left_unread_is_tried_again(repo, monkeypatch):
    repo.commit({"survey.dta": b"\0 no Stata file"})
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pyreadstat", None)
        assert (recorded(repo), recorded(repo)) == (
            RecordCounts(recorded=1),
            RecordCounts(current=1),
        )
    assert recorded(repo) == RecordCounts(recorded=1)
    assert ["`stats` extra" in line for line in note(repo)] == [True, False]


def test_todays_stricter_values_setting_covers_the_past(repo):
    repo.commit({".binoc.yaml": "history: {values: always}", "data/t.csv": GROWN}, "v3")
    repo.binoc("record", "--all")
    assert "oak" in texts(repo)
    repo.commit({".binoc.yaml": "history: {values: never}"})
    before = repo.git("rev-parse", "refs/notes/binoc").strip()
    with without_blob(repo, "v3:data/t.csv"):
        assert ("oak" in texts(repo), "not available" in texts(repo)) == (False, True)
    repo.binoc("record", "--all")
    repo.binoc("changelog", "--releases", "--write")
    added = repo.git("diff", "-U0", before, "refs/notes/binoc")
    for written in (added, (repo.path / "CHANGELOG.md").read_text("utf-8"), texts(repo)):
        assert "1 row added" in written
        assert not re.search("oak|'33'", written)


def test_a_commits_own_stricter_setting_holds_after_it_is_relaxed(repo):
    repo.commit({".binoc.yaml": "history: {values: never}", "data/t.csv": GROWN})
    repo.commit({".binoc.yaml": "history: {values: always}"})
    assert "oak" not in texts(repo)
