"""Count the false alarms of `distribution-shift` on fresh samples of one distribution.

python benchmarks/drift.py [TABLES]    2,000 tables unless told
"""

import sys

import numpy as np

from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.semantics import RowIdentity, TableSettings
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.analyse.drift import drift
from binoc_vcs.tables.read.sides import open_sides

SETTINGS = TableSettings(row_identity=RowIdentity(columns=("id",)))
CHANGES = ("rows added", "rows removed", "rows added and removed", "all rows replaced")


def column(dice, rows):
    """Cells of a random kind, with long tails and rare values where those are usual."""
    classes = int(dice.choice([2, 3, 10, 50, 300]))
    weights = 1 / np.arange(1, classes + 1) ** dice.uniform(0, 3)
    draws = (
        lambda: np.char.add("c", dice.choice(classes, rows, p=weights / weights.sum()).astype(str)),
        lambda: (dice.random(rows) < 10 ** dice.uniform(-3, -0.3)).astype(int),
        lambda: dice.normal(dice.uniform(-5, 100), 10, rows).round(2),
        lambda: dice.lognormal(5, dice.uniform(0.5, 3), rows).round(2),
        lambda: dice.standard_cauchy(rows).round(3),
        lambda: dice.poisson(10 ** dice.uniform(-1, 2), rows),
        lambda: (dice.normal(0, 1, rows) + 50 * (dice.random(rows) < 0.5)).round(2),
        lambda: (dice.exponential(100, rows) * (dice.random(rows) < 0.3)).round(1),
    )
    cells = draws[dice.integers(len(draws))]().astype(str)
    return np.where(dice.random(rows) < dice.choice([0, 0, 0.002, 0.05, 0.5]), "", cells).tolist()


def moved(seed, change, largest=20_000):
    """The columns that are said to have moved in one random table, where none did."""
    dice = np.random.default_rng(seed)
    size = int(10 ** dice.uniform(2, np.log10(largest)))
    churn = size if change == CHANGES[3] else max(50, int(size * dice.uniform(0.05, 1)))
    width = int(dice.choice([3, 5, 10, 30]))
    columns = [column(dice, size + churn) for _ in range(width)]
    rows = list(zip(map(str, range(size + churn)), *columns, strict=True))
    old, new = {
        CHANGES[0]: (rows[:size], rows),
        CHANGES[1]: (rows, rows[:size]),
    }.get(change, (rows[:size], rows[churn:]))
    names = ["id", *(f"field_{n}" for n in range(width))]
    tables = (Table(columns=names, read=lambda r=r: [r], format="CSV") for r in (old, new))
    sides = open_sides(*tables, SETTINGS)
    return drift(sides, align(*sides, SETTINGS), {})


if __name__ == "__main__":
    each = int(sys.argv[1] if sys.argv[1:] else 2000) // len(CHANGES)
    print("| Change | Tables | False alarms |\n|---|---|---|")
    for number, change in enumerate(CHANGES):
        alarms = sum(bool(moved(number * each + seed, change)) for seed in range(each))
        print(f"| {change.capitalize()} | {each:,} | {alarms} |", flush=True)
