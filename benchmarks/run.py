"""Time whole processes against peers in the same run, and check every answer.

python benchmarks/run.py [NAME...]    every case, or those named
"""

import compileall
import shutil
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import generate
import reports
import row_history
import sharded
from timing import MILLION, Timing, commit, dvc_project, ours, report, run, timed

DUCKDB = """
import duckdb
duckdb.sql('''SELECT count(*) FROM read_csv('old/t.csv', all_varchar = true) a
FULL JOIN read_csv('new/t.csv', all_varchar = true) b USING (id)
WHERE a IS DISTINCT FROM b''').fetchall()
"""
LOAD = """
import json
for side in "old", "new":
    json.load(open(f"{side}/t.json"))
"""


def tables(folder, rows, *options, **shape):
    truth = generate.table_pair(folder, rows, **shape)
    return ours(folder, truth, "--no-index", "old", "new", *options)


def binoc(folder):
    config = "dataset: {tables: {defaults: {row_identity: {columns: [id]}}}}"
    (folder / "binoc.yaml").write_text(config)
    return timed(folder, "binoc", "diff", "old", "new", "--config", "binoc.yaml")


def qsv(folder):
    return timed(folder, "qsv", "diff", "--force", "old/t.csv", "new/t.csv")


def duckdb(folder):
    if not find_spec("duckdb"):
        return print("skipped: duckdb is not installed", file=sys.stderr)
    return timed(folder, sys.executable, "-c", DUCKDB)


def million(folder):
    keyed = tables(folder, MILLION, "--key", "id")
    report("1M rows, declared key", keyed, "qsv", qsv(folder), 1)
    report("The same", keyed, "DuckDB", duckdb(folder))
    for work, options, shape, limit in (
        ("No key given", (), {}, 1.5),
        ("Shuffled", ("--key", "id"), {"kind": "shuffled"}, 1.5),
        ("No unique column", (), {"kind": "no-unique"}, 3),
        ("Parquet", ("--key", "id"), {"suffix": "parquet"}, 1),
    ):
        report(work, tables(folder / work, MILLION, *options, **shape), "1M, keyed", keyed, limit)


def million_binoc(folder):
    keyed, theirs = tables(folder, MILLION, "--key", "id"), binoc(folder)
    report("1M rows, declared key", keyed, "binoc", theirs, 1 / 20)
    report("The same, memory", keyed, "binoc", theirs, 1 / 8, "mib")


def rewritten(folder):
    for kind, what in (("rewritten", "numbers"), ("rewritten-text", "text")):
        mine = tables(folder / kind, MILLION, "--key", "id", kind=kind)
        report(f"1M rows, a column of {what} rewritten", mine, "qsv", qsv(folder / kind), 2)


def unrelated(folder):
    keyed = tables(folder / "keyed", MILLION, "--key", "id")
    mine = tables(folder, MILLION, kind="unrelated")
    report("Two unrelated tables of 1M rows, no key", mine, "1M, keyed", keyed, 4)


def hundred_million(folder):
    """Needs 20 GB of disk, so it runs only when it is named."""
    keyed = "--no-index", "old", "new", "--key", "id"
    small, large = (
        ours(folder / str(n), generate.long_pair(folder / str(n), n), *keyed) for n in (10, 100)
    )
    report("100M rows", large, "10M rows", small, 10)
    report("The same, memory", large, "A limit", Timing(0, 4096), 1, "mib")


def ten_million(folder):
    small, large = (tables(folder / str(n), n * MILLION, "--key", "id") for n in (1, 10))
    report("10M rows", large, "qsv", qsv(folder / "10"), 1)
    report("The same", large, "1M, keyed", small, 12)
    report("The same, memory", large, "A limit", Timing(0, 1024), 1, "mib")


def merge(folder):
    for name, frame in zip(
        ("base", "ours", "theirs", "truth"), generate.branches(MILLION), strict=True
    ):
        frame.write_csv(folder / f"{name}.csv")
    result = folder / "merged.csv"
    command = ("git-binoc", "merge", "base.csv", result.name, "theirs.csv")
    mine = timed(
        folder, *command, before=lambda: shutil.copy(folder / "ours.csv", result), cpu=True
    )
    if result.read_bytes() != (folder / "truth.csv").read_bytes():
        sys.exit("wrong answer: the merge is not the expected one")
    diff = timed(folder, "git-binoc-diff", "--no-index", "base.csv", "ours.csv", cpu=True)
    report("Merging 1M rows, CPU time", mine, "a diff of one side", diff, 3)
    report("The same, memory", mine, "A limit", Timing(0, 1024), 1, "mib")


def json_records(folder):
    mine = tables(folder, 1_730_000, suffix="json")
    report(
        "JSON records, 300 MB", mine, "`json.load`", timed(folder, sys.executable, "-c", LOAD), 4
    )
    report("The same, memory", mine, "A limit", Timing(0, 1024), 1, "mib")


def wide(folder):
    mine = tables(folder, 20_000, "--key", "id", columns=1000)
    report("20,000 rows x 1,000 columns", mine, "binoc", binoc(folder), 1 / 30)


def small(folder):
    mine = tables(folder, 50)
    report("50 rows", mine, "binoc", timed(folder, "binoc", "diff", "old", "new"), 2.5)


def many_files(folder):
    files = {
        f"d{n % 200}/t{n}.csv": text for n, text in enumerate(generate.small_tables(20_000, 20))
    }
    commit(folder / "repo", files, "v1")
    commit(
        folder / "repo",
        {k: generate.edit_one_cell(files[k], 3, 0) for k in list(files)[::1001]},
        "v2",
    )
    for tag, name in (("v1", "old"), ("v2", "new")):
        run(folder / "repo", "git", "worktree", "add", f"../{name}", tag)
        (folder / name / ".git").unlink()
    mine = ours(folder / "repo", {"cells_changed": 20}, "v1", "v2")
    report(
        "20,000 files in git, 20 changed",
        mine,
        "binoc",
        timed(folder, "binoc", "diff", "old", "new"),
        1 / 3,
    )


def renames(folder):
    """git's time grows with the length of the lines, and ours hardly does."""
    for work, folders, columns in (
        ("2,000 files renamed and edited", 1, 10),
        ("The same over 40 folders, with short rows", 40, 5),
    ):
        repository, texts = folder / str(folders), generate.small_tables(2000, 50, columns)
        commit(repository, {f"old/c{n % folders}/a{n}.csv": t for n, t in enumerate(texts)}, "v1")
        shutil.rmtree(repository / "old")
        edited = {
            f"new/d{n // 7 % folders}/b{n * 7 % 2000}.csv": generate.edit_one_cell(text, 3, 0)
            for n, text in enumerate(texts)
        }
        commit(repository, edited, "v2")
        mine = ours(repository, {"cells_changed": 2000}, "v1", "v2", moves=2000)
        theirs = timed(repository, "git", "diff", "-M", "-l0", "--stat", "v1", "v2")
        report(work, mine, "git", theirs, 2)


def history(folder):
    [text] = generate.small_tables(1, 500)
    for number in range(200):
        text = generate.edit_one_cell(text, number, number)
        commit(folder, {"t.csv": text})
    cold = ours(folder, {"cells_changed": 1}, "HEAD~", "HEAD")

    def forget():
        run(folder, "git", "update-ref", "-d", "refs/notes/binoc")

    record = timed(folder, "git-binoc", "record", "--all", before=forget)
    changelog = timed(folder, "git-binoc", "changelog")
    if changelog.output.count(b"1 cell changed") != 199:
        sys.exit("wrong answer: the changelog should have 199 edits")
    report(
        "`record`, per commit of 200",
        Timing(record.seconds / 200, record.mib),
        "a cold diff",
        cold,
        1 / 10,
    )
    report("`changelog` from those notes", changelog, "`record`", record, 1 / 5)


def long_history(folder):
    commits = 2000
    run(folder, "git", "init", "-q", "-b", "main")
    run(folder, "git", "fast-import", stdin=generate.small_edits(commits))
    run(folder, "git-binoc", "record", "--all")
    file, write = folder / "CHANGELOG.md", ("git-binoc", "changelog", "--write")
    reading = timed(folder, "git-binoc", "changelog")
    writing = timed(folder, *write, before=lambda: file.unlink(missing_ok=True))
    if file.read_text().count("1 cell changed") != commits - 1:
        sys.exit(f"wrong answer: the changelog should have {commits - 1} edits")
    report("`changelog --write`, 2,000 commits", writing, "`changelog`", reading, 2)
    report("The same, with nothing to add", timed(folder, *write), "`changelog`", reading, 2)


def dvc(folder):
    if not dvc_project(folder):
        return
    (folder / "data").mkdir()
    for tag in ("v1", "v2"):
        for n, text in enumerate(generate.small_tables(10_000, 10)):
            if tag == "v1" or n % 1000 == 0:
                (folder / f"data/t{n}.csv").write_text(
                    text if tag == "v1" else generate.edit_one_cell(text, 3, 0)
                )
        run(folder, "dvc", "add", "-q", "data")
        commit(folder, {}, tag)
    mine = ours(folder, {"cells_changed": 10}, "v1", "v2")
    report(
        "10,000 files in DVC, 10 changed",
        mine,
        "`dvc diff`",
        timed(folder, "dvc", "diff", "v1", "v2"),
        0.5,
    )


CASES = (
    million,
    million_binoc,
    rewritten,
    unrelated,
    ten_million,
    merge,
    json_records,
    wide,
    small,
    many_files,
    renames,
    history,
    long_history,
    dvc,
    *sharded.CASES,
    *row_history.CASES,
    *reports.CASES,
)

if __name__ == "__main__":
    compileall.compile_dir(find_spec("binoc_vcs").submodule_search_locations[0], quiet=1)
    print("| Work | Ours | Against | Theirs | Ratio | Target |\n|---|---|---|---|---|---|")
    started = time.monotonic()
    named = {case.__name__: case for case in (*CASES, hundred_million)}
    if unknown := set(sys.argv[1:]) - set(named):
        sys.exit(f"There is no case {', '.join(sorted(unknown))}. The cases: {', '.join(named)}")
    for case in [named[name] for name in sys.argv[1:]] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            case(Path(scratch))
    print(f"{time.monotonic() - started:.0f} s in all", file=sys.stderr)
