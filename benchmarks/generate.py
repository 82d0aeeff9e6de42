"""Seeded data for the benchmarks. Each generator returns the true counts of the change it made."""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

WORDS = np.array(["ash", "birch", "cedar", "elm", "fir", "oak", "yew", "larch", "maple", "pine"])


def table(rows, dice, first=0, *, unique=True):
    """Ten mixed columns, about 85 bytes a row, with a quoted comma in one row of five."""

    def word():
        return pl.Series(WORDS).gather(dice.integers(0, len(WORDS), rows))

    def number(limit):
        return pl.Series(dice.integers(0, limit, rows))

    serial = pl.Series(np.arange(first, first + rows))
    joiner = pl.Series([" or ", " or ", " or ", " or ", ", and "]).gather(dice.integers(0, 5, rows))
    return pl.DataFrame(
        {
            "id" if unique else "batch": serial if unique else number(50),
            "name": word() + " " + number(10**5 if unique else 20).cast(pl.String),
            "city": word(),
            "price": pl.Series(dice.integers(100, 10**5, rows) / 100),
            "qty": number(500),
            "date": (number(365 if unique else 20) + 19700).cast(pl.Date),
            "status": word(),
            "weight": pl.Series(dice.integers(10**4, 10**5, rows) / 1000),
            "score": pl.Series(dice.integers(10**4, 10**5, rows) / 10**5),
            "note": word() + joiner + word() + " by the " + word(),
        }
    )


def wide_table(rows, columns, dice, first=0):
    cells = {f"m{n}": dice.integers(0, 10**4, rows) for n in range(columns - 2)}
    return pl.DataFrame({"id": np.arange(first, first + rows), "qty": np.ones(rows, int), **cells})


def revise(old, extra, dice):
    """Edit 1% of the rows, remove as many as `extra` has, and insert those at random places."""
    rows, moved = len(old), len(extra)
    chosen = dice.permutation(rows)
    edited, kept = np.zeros(rows, bool), np.ones(rows, bool)
    edited[chosen[: max(1, rows // 100)]] = True
    kept[chosen[rows - moved :]] = False
    new = old.with_columns(pl.col("qty") + pl.Series(edited).cast(pl.Int64)).filter(kept)
    places = np.concatenate([np.arange(len(new)), dice.uniform(0, len(new), moved)])
    truth = {"rows_added": moved, "rows_removed": moved, "cells_changed": int(edited.sum())}
    return pl.concat([new, extra])[np.argsort(places, kind="stable")], truth


def table_pair(folder, rows, *, kind="base", suffix="csv", columns=10):
    dice, moved = np.random.default_rng(7), rows // 200
    if columns == 10:
        unique = kind not in ("no-unique", "unrelated")
        old, extra = table(rows, dice, unique=unique), table(moved, dice, rows, unique=unique)
    else:
        old, extra = wide_table(rows, columns, dice), wide_table(moved, columns, dice, rows)
    new, truth = revise(old, extra, dice)
    if kind == "shuffled":
        new = new[dice.permutation(len(new))]
    if kind.startswith("rewritten"):
        numbers = (pl.col("price") * 1.1 + 1).round(2)
        new = old.with_columns(numbers if kind == "rewritten" else pl.col("name").str.reverse())
        truth = {"rows_added": 0, "rows_removed": 0, "cells_changed": rows}
    if kind == "unrelated":
        new = table(rows, dice, unique=False)
        truth = {"rows_added": rows, "rows_removed": rows, "cells_changed": 0}
    for side, frame in (("old", old), ("new", new)):
        Path(folder, side).mkdir(parents=True)
        getattr(frame, f"write_{suffix}")(Path(folder, side, f"t.{suffix}"))
    return truth


def long_pair(folder, millions):
    """The base case, written a million rows at a time."""
    dice, rows, truth = np.random.default_rng(7), 10**6, Counter()
    for side in ("old", "new"):
        Path(folder, side).mkdir(parents=True)
    for part in range(millions):
        old = table(rows, dice, part * rows)
        new, counts = revise(old, table(rows // 200, dice, (millions + part) * rows), dice)
        truth.update(counts)
        for side, frame in (("old", old), ("new", new)):
            with Path(folder, side, "t.csv").open("ab") as file:
                frame.write_csv(file, include_header=not part)
    return dict(truth)


def branches(rows):
    """A base, two sides and their merge. Each side edits, adds and removes 1% of the rows in all.

    The sides edit different columns, and a tenth of the edited rows are edited by both.
    """
    dice, edits, moved = np.random.default_rng(7), rows // 200, rows // 400
    base, chosen = table(rows, dice), dice.permutation(rows)
    serial, changes = pl.col("id"), []
    for side, column in enumerate(("qty", "price")):
        first = 2 * moved + side * (edits - edits // 10)
        edited = serial.is_in(chosen[first : first + edits].tolist())
        kept = ~serial.is_in(chosen[side * moved : (side + 1) * moved].tolist())
        added = table(moved, dice, rows + side * moved)
        changes.append((pl.col(column) + edited.cast(pl.Int64), kept, added))

    def changed(*sides):
        edited, kept, added = zip(*sides, strict=True)
        return pl.concat([base.with_columns(edited).filter(kept), *added])

    return base, changed(changes[0]), changed(changes[1]), changed(*changes)


def small_tables(count, rows, columns=10):
    """The CSV text of tables that share only their header."""
    frame = table(count * rows, np.random.default_rng(7))[:, :columns]
    header, *lines = frame.write_csv().splitlines(True)
    return [header + "".join(lines[n * rows : (n + 1) * rows]) for n in range(count)]


def edit_one_cell(text, row, value):
    lines = text.split("\n")
    cells = lines[1 + row].split(",")
    cells[4] = str(1000 + value)
    lines[1 + row] = ",".join(cells)
    return "\n".join(lines)


def small_edits(commits):
    """A history for `git fast-import`, in which each commit edits one cell of a 50-row table."""
    [text], stream = small_tables(1, 50), []
    for number in range(commits):
        text = edit_one_cell(text, number % 50, number)
        stream += [
            f"commit refs/heads/main\ncommitter b <b@example.org> {10**6 + number} +0000",
            f"data 4\ndata\nM 644 inline t.csv\ndata {len(text.encode())}\n{text}",
        ]
    return "\n".join(stream).encode()
