"""Run every format and command at a usual size and at ten times that, and fail on fast growth.

python benchmarks/growth.py [WORD...]    every case, or those with one of the words in their names
"""

import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import generate
import numpy as np
import polars as pl
import samples
from timing import commit, nodes, run, timed

MAX_GROWTH = 13
"""Ten times the input may cost this many times the CPU time, and the memory."""
CAPPED = ("sh", "-c", 'ulimit -t 300; ulimit -d 4194304; exec "$@"', "capped")
"""Runs a command under caps of five minutes of CPU time and 4 GiB."""


def cost(folder, *argv, before=lambda: None):
    return timed(folder, *CAPPED, "git-binoc", *argv, before=before, cpu=True, runs=1)


def compared(folder):
    timing = cost(folder, "diff", "--no-index", "old", "new", "--format", "json", "--strict")
    if not any(node.get("summary") for node in nodes(json.loads(timing.output)["root"])):
        sys.exit("wrong answer: no change was found")
    return timing


def versions(rows):
    dice = np.random.default_rng(7)
    old = generate.table(rows, dice)
    return old, generate.revise(old, generate.table(rows // 200, dice, rows), dice)[0]


def write_sides(folder, frames, name="t.csv", write=pl.DataFrame.write_csv):
    for side, frame in zip(("old", "new"), frames, strict=True):
        (folder / side).mkdir(exist_ok=True)
        write(frame, folder / side / name)


def one_format(name, folder, scale):
    rows, write = samples.WRITERS[name]
    write_sides(folder, versions(rows * scale), name, write)
    return compared(folder)


def columns(folder, scale, prefix=""):
    dice = np.random.default_rng(7)
    old = generate.wide_table(50, 300 * scale, dice)
    new = generate.revise(old, old[:0], dice)[0]
    write_sides(folder, (old, new.rename(lambda name: prefix + name)))
    return compared(folder)


def unrelated(folder, scale):
    generate.table_pair(folder, 30_000 * scale, kind="unrelated")
    return compared(folder)


def shards(folder, scale):
    for side, frame, size in zip(
        ("old", "new"), versions(50_000 * scale), (2500, 1600), strict=True
    ):
        (folder / side).mkdir()
        for number, shard in enumerate(frame.iter_slices(size)):
            shard.write_csv(folder / side / f"part-{number:05}.csv")
    return compared(folder)


def files(folder, scale, new_name="d{0}/t{1}.csv"):
    for number, text in enumerate(generate.small_tables(100 * scale, 20)):
        old, new = (
            f"old/d{number % 40}/t{number}.csv",
            "new/" + new_name.format(number % 40, number),
        )
        for name, content in ((old, text), (new, generate.edit_one_cell(text, 3, number))):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content)
    return compared(folder)


def on_rows(argv, folder, scale):
    """A command on two commits of one long table, and a third version that is staged."""
    old, new = versions(100_000 * scale)
    commit(folder, {"t.csv": old.write_csv()}, "v1")
    commit(folder, {"t.csv": new.write_csv()})
    if argv[0] == "draft":
        run(folder, "git", "checkout", "v1", "t.csv")
    config = folder / ".binoc.yaml"
    return cost(folder, *argv, before=partial(config.unlink, missing_ok=True))


def on_commits(argv, folder, scale):
    """A command on a history of small edits, with nothing recorded yet."""
    stream = generate.small_edits(60 * scale)
    repo = folder / "repo"

    def afresh():
        shutil.rmtree(repo, ignore_errors=True)
        run(folder, "git", "init", "-q", "-b", "main", repo.name)
        run(repo, "git", "fast-import", stdin=stream)
        run(repo, "git", "reset", "-q", "--hard")

    return cost(repo, *argv, before=afresh)


def merge(folder, scale):
    frames = generate.branches(100_000 * scale)
    for name, frame in zip(("base.csv", "mine.csv", "theirs.csv"), frames, strict=False):
        frame.write_csv(folder / name)
    afresh = partial(shutil.copy, folder / "mine.csv", folder / "ours.csv")
    return cost(folder, "merge", "base.csv", "ours.csv", "theirs.csv", before=afresh)


ON_ROWS = (
    "diff v1 HEAD --format html",
    "extract v1..HEAD t.csv cells_changed",
    "check v1 HEAD",
    "init",
    "draft --timeout 300",
    "release v2 --dry-run",
    "log t.csv --column qty",
    "blame t.csv",
)
ON_COMMITS = (
    "record --all",
    "changelog --write",
    "changelog --format html",
    "check main~50 main",
    "release v1",
    "log t.csv",
    "log t.csv --row 7",
    "blame t.csv --column name",
)
CASES = {
    **{f"rows of {name}": partial(one_format, name) for name in samples.WRITERS},
    "columns": columns,
    "renamed columns": partial(columns, prefix="new "),
    "unrelated rows": unrelated,
    "shards": shards,
    "edited files": files,
    "renamed files": partial(files, new_name="e{0}/u{1}.csv"),
    "rows: merge": merge,
    **{f"rows: {line}": partial(on_rows, line.split()) for line in ON_ROWS},
    **{f"commits: {line}": partial(on_commits, line.split()) for line in ON_COMMITS},
}


def measured(case, scale):
    with tempfile.TemporaryDirectory() as scratch:
        return case(Path(scratch), scale)


if __name__ == "__main__":
    print("| What grows | Usual size | Ten times | CPU time | Memory |\n|---|---|---|---|---|")
    failed = []
    for name, case in CASES.items():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            small, large = measured(case, 1), measured(case, 10)
            time, memory = large.seconds / small.seconds, large.mib / small.mib
            print(f"| {name} | {small} | {large} | {time:.1f} | {memory:.1f} |", flush=True)
            failed += [name] * (max(time, memory) > MAX_GROWTH)
    if failed:
        sys.exit(f"More than {MAX_GROWTH} times the cost: {', '.join(failed)}")
