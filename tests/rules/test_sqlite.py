"""SQLite: the whole schema, journals, and damage."""

import random
import sqlite3
from contextlib import closing

import pytest
from support import compare, counts, node, sides, summaries

import binoc_vcs

ROWS = "INSERT INTO t (a, b) VALUES (1, 2), (3, 4)"
MANY = """CREATE TABLE t (id INTEGER PRIMARY KEY, tree TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
INSERT INTO t SELECT i, 'tree ' || i FROM n"""


@pytest.fixture
def database(tmp_path):
    """The files of a database after a script, taken while the connection is still open."""

    def make(script):
        folder = tmp_path / f"made{len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        with closing(sqlite3.connect(folder / "t.sqlite", isolation_level=None)) as connection:
            connection.create_function("own", 1, str, deterministic=True)
            connection.executescript(script)
            return {path.name: path.read_bytes() for path in folder.iterdir()}

    return make


def changed(database, old, new, **options):
    files = (database(f"CREATE TABLE t {definition}; {ROWS}") for definition in (old, new))
    return compare(*files, **options)


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("(a UNIQUE, b UNIQUE)", "(a, b)", "UNIQUE removed from 'a' and 'b'"),
        ("(a, b, UNIQUE (a, b))", "(a, b)", "UNIQUE (a, b) removed"),
        ("(a, b)", "(a check (a >= 0), b)", "CHECK (a >= 0) added to 'a'"),
        ("(a DEFAULT 'x', b)", "(a DEFAULT 'X', b)", "DEFAULT 'x' of 'a' changed to DEFAULT 'X'"),
        ("(a DEFAULT NULL NOT NULL, b)", "(a DEFAULT NULL, b)", "NOT NULL removed from 'a'"),
        ("(a, b COLLATE NOCASE)", "(a, b)", "COLLATE NOCASE removed from 'b'"),
        ("(a, b, c AS (a + b))", "(a, b)", "Column removed: 'c'"),
        ("(a, b, c AS (a + b))", "(a, b, c AS (b + a))", "AS (a + b) of 'c' changed to AS (b + a)"),
        ("(a PRIMARY KEY, b)", "(a PRIMARY KEY, b) WITHOUT ROWID", "WITHOUT ROWID added"),
        (
            "(a INTEGER PRIMARY KEY, b)",
            "(a INTEGER PRIMARY KEY AUTOINCREMENT, b)",
            "AUTOINCREMENT added to 'a'",
        ),
        (
            "(a REFERENCES u ON DELETE SET NULL NOT NULL, b)",
            "(a REFERENCES u NOT NULL, b)",
            "REFERENCES u ON DELETE SET NULL of 'a' changed to REFERENCES u",
        ),
        (
            "(a NOT NULL UNIQUE DEFAULT 0 CHECK (a), b)",
            "(a, b)",
            "4 constraints changed",
        ),
    ],
)
def test_a_change_of_schema_is_itemised(database, old, new, summary):
    changeset = changed(database, old, new)
    assert summaries(changeset) == {"t.sqlite/>t": summary}
    assert "binoc.schema-change" in node(changeset, "t.sqlite/>t").tags


def test_a_generated_column_has_values(database):
    changeset = changed(database, "(a, b, c AS (a + b))", "(a, b, c AS (a * b))")
    assert counts(changeset, "t.sqlite/>t")["cells_by_column"] == {"c": 2}


def test_the_same_schema_in_other_words_is_format_only(database):
    old = "(a INT PRIMARY KEY CHECK (a>0), b INT NULL UNIQUE REFERENCES u(x), c INT AS (a))"
    new = """("a" int, -- the key, (unique)
        [b] INT, c INT GENERATED ALWAYS AS (a) VIRTUAL, PRIMARY KEY (a), check ("a" > 0),
        UNIQUE (b), FOREIGN KEY (b) REFERENCES "U" (x))"""
    changeset = changed(database, old, new)
    assert summaries(changeset) == {"t.sqlite": "Saved differently; data identical"}
    assert "binoc.format-only" in node(changeset, "t.sqlite").tags


def test_a_renamed_column_keeps_its_constraints(database):
    script = f"CREATE TABLE t (a UNIQUE CHECK (a > 0), b, UNIQUE (a, b)); {ROWS}"
    changeset = compare(database(script), database(f"{script}; ALTER TABLE t RENAME a TO z"))
    assert summaries(changeset) == {"t.sqlite/>t": "Column renamed: 'a' → 'z'"}


def test_a_clause_quotes_no_value_where_none_may_be_shown(database, empty):
    empty.commit({".binoc.yaml": "history: {values: never}"})
    for word in ("secret", "hidden"):
        empty.commit(database(f"CREATE TABLE t (a DEFAULT '{word}', b); {ROWS}"))
    text = empty.binoc("changelog", "HEAD~..HEAD")
    assert "DEFAULT of 'a' changed" in text
    assert "secret" not in text and "hidden" not in text


@pytest.mark.parametrize(
    ("more", "config", "said"),
    [
        ("PRAGMA user_version = 7", None, "PRAGMA user_version changed from 0 to 7"),
        ("UPDATE t SET b = '2' WHERE a = 1", None, "A cell's type changed, but no cell value did"),
        (
            "UPDATE t SET b = 9",
            "dataset: {tables: {defaults: {ignore_columns: [b]}}}",
            "The file changed, but no value that is compared did",
        ),
    ],
)
def test_what_is_not_storage_is_not_format_only(database, more, config, said):
    script = f"CREATE TABLE t (a, b); {ROWS}"
    changeset = compare(database(script), database(f"{script}; {more}"), config)
    assert list(summaries(changeset).values()) == [said]
    assert not any("binoc.format-only" in found.tags for found in changeset.root.walk())


def test_a_blob_is_not_the_text_of_its_hex(database):
    old, new = (
        database(f"CREATE TABLE t (a, b); INSERT INTO t VALUES (1, {v})")
        for v in ("'6162'", "x'6162'")
    )
    assert "table" in node(compare(old, new), "t.sqlite/>t").details
    assert "binoc.format-only" not in node(compare(old, new), "t.sqlite/>t").tags


@pytest.mark.parametrize("declared", ["", "TEXT", "BLOB"])
def test_a_text_that_became_a_blob_of_itself(database, declared):
    text, blob = (
        database(f"CREATE TABLE t (id, b {declared}); INSERT INTO t VALUES (1, {v})")
        for v in ("'ab '", "x'616220'")
    )
    assert "from text to the same text as bytes" in binoc_vcs.render(compare(text, blob))
    assert "from bytes to the text that they spell" in binoc_vcs.render(compare(blob, text))


@pytest.fixture
def logged(database):
    """A database alone, and the same bytes beside a log that holds a committed DELETE."""
    files = database(f"{MANY}; PRAGMA journal_mode = WAL; DELETE FROM t WHERE id > 1990")
    return {"t.sqlite": files["t.sqlite"]}, files


def test_a_commit_in_the_log_is_seen_and_no_file_is_written(logged, tmp_path):
    old, new = sides(tmp_path, *logged)
    changeset = binoc_vcs.diff(old, new, no_index=True)
    assert counts(changeset, "t.sqlite/>t")["rows_removed"] == 10
    alone = binoc_vcs.diff(old / "t.sqlite", new / "t.sqlite", no_index=True)
    assert counts(alone, "t.sqlite/>t")["rows_removed"] == 10
    assert {path.name: path.read_bytes() for path in new.iterdir()} == logged[1]


def test_a_committed_log_reaches_the_changelog(logged, empty):
    for files in logged:
        empty.commit(files)
    assert "10 rows removed" in empty.binoc("changelog", "HEAD~..HEAD")


@pytest.fixture
def interrupted(database):
    """A database, and the same one in the middle of an UPDATE that has spilled into the file."""
    return database(MANY), database(
        f"{MANY}; PRAGMA cache_size = 1; BEGIN; UPDATE t SET tree = upper(tree)"
    )


def test_a_hot_journal_is_rolled_back(interrupted):
    old, new = interrupted
    assert b"TREE" in new["t.sqlite"]
    changeset = compare(old, new)
    assert "binoc.format-only" in node(changeset, "t.sqlite").tags
    assert not node(changeset, "t.sqlite").children


def test_a_hot_journal_that_git_ignores_is_still_rolled_back(interrupted, empty):
    empty.commit(interrupted[0] | {".gitignore": "*-journal"})
    empty.write(interrupted[1])
    assert summaries(empty.diff()) == {"t.sqlite": "Saved differently; data identical"}


def test_a_journal_that_names_another_file_is_refused(interrupted, tmp_path):
    old, new = interrupted
    (other := tmp_path / "other-journal").write_bytes(b"kept")
    name, magic = bytes(other), new["t.sqlite-journal"][:8]
    new["t.sqlite-journal"] += (
        bytes(4) + name + len(name).to_bytes(4) + sum(name).to_bytes(4) + magic
    )
    assert node(compare(old, new), "t.sqlite").details["unread"] == {"to": "unsupported"}
    assert other.read_bytes() == b"kept"


def test_zeroed_bytes_are_damage_and_no_blank_rows(database):
    old = database(MANY)
    data = old["t.sqlite"]
    for row in range(100, 2000, 190):
        at = data.index(b"tree %d" % row)
        found = node(
            compare(old, {"t.sqlite": data[:at] + bytes(300) + data[at + 300 :]}), "t.sqlite"
        )
        assert "binoc.unreadable" in found.tags
        assert not found.children


def test_encryption_and_a_program_s_own_function_are_not_damage(database):
    encrypted = compare({}, {"t.sqlite": random.Random(0).randbytes(4096)})
    assert node(encrypted, "t.sqlite").details["unread"] == {"to": "unsupported"}
    computed = compare({}, database(f"CREATE TABLE t (a, b, c AS (own(a))); {ROWS}"))
    assert node(computed, "t.sqlite/>t").details["unread"] == {"to": "unsupported"}
    checked = compare({}, database(f"CREATE TABLE t (a, b CHECK (own(a))); {ROWS}"))
    assert not checked.diagnostics
