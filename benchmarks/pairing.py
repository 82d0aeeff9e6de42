"""Count the right, wrong and missed pairs of rows in tables whose identities are known.

python benchmarks/pairing.py [--first SEED] [--seeds N]    generated tables, and the shared cases
python benchmarks/pairing.py --history REPO FILE KEY[,KEY] [--seeds N]    N commits of a CSV file

Only pairs whose rows differ are counted, since equal rows pair without a guess.
"""

import argparse
import csv
import io
import random
import subprocess
from collections import Counter
from itertools import pairwise
from pathlib import Path

import identities

from binoc_vcs.sdk.data import Table, column_names
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.read.sides import open_sides

SHARED_CASES = Path(__file__).absolute().parents[2] / "shared/cases/real"
MAX_KEY_COLUMNS = 3


def partners(header, old, new):
    """For each old row, the number of the new row that binoc-vcs pairs it with, or -1."""
    tables = (
        Table(columns=column_names(header), read=lambda rows=rows: [rows], format="CSV")
        for rows in (old, new)
    )
    return align(*open_sides(*tables, TableSettings()), TableSettings()).partner.tolist()


def edits(header, old, new):
    """The true pairs and the found ones, by content, so that equal rows stand for each other."""
    old, new = ({e: tuple(map(str, row)) for e, row in side.items()} for side in (old, new))
    before, after = list(old.values()), list(new.values())
    true = [(row, new[entity]) for entity, row in old.items() if entity in new]
    found = [(before[i], after[j]) for i, j in enumerate(partners(header, before, after)) if j >= 0]
    return [Counter((a, b) for a, b in pairs if a != b) for pairs in (true, found)]


def score(cases):
    total = Counter(right=0, wrong=0, missed=0)
    for case in cases:
        true, found = edits(*case)
        right = (true & found).total()
        total.update(right=right, wrong=found.total() - right, missed=true.total() - right)
    return total


def generated(family, seeds):
    return (family(random.Random(f"{family.__name__} {seed}")) for seed in seeds)


def keyed(texts, key=None, *, hidden):
    """A case from two versions of a CSV file, or None if the key does not identify their rows.

    Without `key`, it is the fewest leading columns that do.
    """
    sides = [list(filter(None, csv.reader(io.StringIO(text, newline="")))) for text in texts]
    if not all(sides) or sides[0][0] != sides[1][0]:
        return None
    header = sides[0][0]
    choices = [key] if key else [header[: n + 1] for n in range(MAX_KEY_COLUMNS)]
    for names in (names for names in choices if set(names) < set(header)):
        places = [header.index(name) for name in names]

        def shown(row, places=places):
            return [cell for n, cell in enumerate(row) if not (hidden and n in places)]

        old, new = (
            {tuple(row[n] for n in places if n < len(row)): shown(row) for row in side[1:]}
            for side in sides
        )
        if [len(old) + 1, len(new) + 1] == list(map(len, sides)):
            return shown(header), old, new
    return None


def shared_cases():
    for before in sorted(SHARED_CASES.glob("*/before/**/*.csv")):
        after = Path(str(before).replace("/before/", "/after/"))
        if after.exists():
            texts = (file.read_bytes().decode("utf-8-sig", "replace") for file in (before, after))
            if case := keyed(texts, hidden=True):
                yield case


def history(repository, file, key, commits, *, hidden):
    """Cases from commits of a real repository, drawn at random."""

    def git(*arguments):
        done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True)
        return done.stdout.decode("utf-8-sig", "replace")

    steps = list(
        pairwise(git("rev-list", "--reverse", "--first-parent", "HEAD", "--", file).split())
    )
    for step in random.Random(0).sample(steps, min(commits, len(steps))):
        if case := keyed([git("show", f"{oid}:{file}") for oid in step], key, hidden=hidden):
            yield case


def report(name, total):
    print(f"| {name} | {total['right']:,} | {total['wrong']:,} | {total['missed']:,} |", flush=True)
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--history", nargs=3, metavar=("REPO", "FILE", "KEY"))
    options = parser.parse_args()
    print("| Tables | Right | Wrong | Missed |\n|---|---|---|---|")
    if options.history:
        repository, file, key = options.history
        for hidden in (False, True):
            cases = list(history(repository, file, key.split(","), options.seeds, hidden=hidden))
            report(f"{len(cases)} commits, key {'hidden' if hidden else 'shown'}", score(cases))
        return
    seeds, total = range(options.first, options.first + options.seeds), Counter()
    for family in identities.FAMILIES:
        name = family.__name__.replace("_", " ").capitalize()
        total.update(report(name, score(generated(family, seeds))))
    report("All generated", total)
    if SHARED_CASES.exists():
        report("Real, with the key hidden", score(shared_cases()))


if __name__ == "__main__":
    main()
