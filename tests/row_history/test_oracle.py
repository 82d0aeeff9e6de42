"""Random histories in which every write to every cell is known. HISTORY_SEEDS runs more."""

import copy
import json
import os
import random
from dataclasses import dataclass, field

import pytest
from row_history_support import History
from support import to_csv

import binoc_vcs

KINDS = ("key", "word", "number", "date", "word", "number")


@dataclass
class Table:
    """Rows and columns are numbered for life. A cell is the list of its (commit, value)."""

    names: dict
    rows: dict
    path: str = "t.csv"
    delimiter: str = ","
    respelled: bool = False
    lost: dict = field(default_factory=dict)

    def spelled(self, column, value):
        if self.respelled and KINDS[column] == "number":
            return f"{value}.0"
        return value.replace("-", "/") if self.respelled and KINDS[column] == "date" else value

    def content(self):
        rows = [[self.spelled(c, row[c][-1][1]) for c in self.names] for row in self.rows.values()]
        if self.path.endswith("jsonl"):
            names = self.names.values()
            return "".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
        return to_csv([self.names.values(), *rows], delimiter=self.delimiter)


class Story:
    def __init__(self, repo, seed):
        self.random, self.history, self.used = random.Random(seed), History(repo), set()
        self.table = Table(dict(enumerate(["id", "name", "count", "seen", "town", "area"])), {})
        for _ in range(25):
            self.add(self.table)
        self.tip = self.commit(self.table)
        for _ in range(12):
            self.random.choices([self.plain, self.merge, self.accident], [7, 2, 1])[0]()

    @property
    def now(self):
        return len(self.history.files)

    def commit(self, table, *parents, content=None):
        gone = dict.fromkeys(self.history.files[parents[0]] if parents else ())
        files = {table.path: table.content() if content is None else content}
        return self.history.commit(gone | files, *parents)

    def value(self, column):
        number, letters = self.random.randrange, self.random.choices("bdfgklmnprstaeiou", k=9)
        value = {
            "key": f"K{number(10**4, 10**5)}",
            "word": "".join(letters).title(),
            "number": str(number(10**4, 10**6)),
            "date": f"{number(1900, 2020)}-{number(1, 13):02}-{number(13, 29)}",
        }[KINDS[column]]
        return self.value(column) if value in self.used else self.used.add(value) or value

    def add(self, table):
        table.rows[len(self.used)] = {c: [(self.now, self.value(c))] for c in range(len(KINDS))}

    def change(self, table, *, alone):
        """Some edits. Only a commit that is `alone` in its time renames or changes a key."""
        chance, rows = self.random.random, self.random.sample(list(table.rows), 4)
        for row in rows[: self.random.randrange(3)]:
            column = self.random.randrange(1, len(KINDS))
            table.rows[row][column].append((self.now, self.value(column)))
        if chance() < 0.2:
            self.add(table)
        elif chance() < 0.2:
            table.lost[rows[2]] = self.now, table.rows.pop(rows[2])
        if alone and chance() < 0.2:
            table.rows[rows[3]][0].append((self.now, self.value(0)))
        if chance() < 0.3:
            table.rows = dict(self.random.sample(list(table.rows.items()), len(table.rows)))
        if chance() < 0.2:
            table.names = dict(self.random.sample(list(table.names.items()), len(table.names)))
        if chance() < 0.2:
            table.delimiter = self.random.choice(",;\t")
        if chance() < 0.15:
            table.respelled = not table.respelled
        elif alone and chance() < 0.2:
            table.path = f"in{self.now}/t{self.now}.{self.random.choice(['csv', 'csv', 'jsonl'])}"
        elif alone and chance() < 0.25:
            table.names[self.random.randrange(len(KINDS))] = self.value(1).lower()

    def plain(self):
        self.change(self.table, alone=True)
        self.tip = self.commit(self.table, self.tip)

    def accident(self):
        self.tip = self.commit(self.table, self.tip, content=self.random.choice(["", "<html>"]))
        self.tip = self.commit(self.table, self.tip)

    def merge(self):
        base, tables, tips = self.table, [copy.deepcopy(self.table) for _ in "ab"], [self.tip] * 2
        for side in self.random.sample([0, 0, 1, 1], 4):
            self.change(tables[side], alone=False)
            tips[side] = self.commit(tables[side], tips[side])
        ours, theirs = tables
        for row in theirs.lost.keys() - base.lost.keys():
            ours.lost[row] = ours.lost.get(row) or theirs.lost[row]
            ours.rows.pop(row, None)
        for row, cells in theirs.rows.items():
            if row not in base.rows:
                ours.rows[row] = cells
            for column in cells if row in base.rows and row in ours.rows else ():
                unchanged = ours.rows[row][column] == base.rows[row][column]
                if unchanged or (
                    cells[column] != base.rows[row][column] and self.random.random() < 0.5
                ):
                    ours.rows[row][column] = cells[column]
        if self.random.random() < 0.3:  # the merge has an edit of its own
            self.random.choice(list(ours.rows.values()))[1].append((self.now, self.value(1)))
        self.table, self.tip = ours, self.commit(ours, *tips)


def plain(value):
    return value and value.removesuffix(".0").replace("/", "-")


def writes(events):
    """The commit and new value of each event that is no respelling, oldest first."""
    real = (e for e in reversed(events) if plain(e["old"]) != plain(e["new"]))
    return [(event["commit"], plain(event["new"])) for event in real]


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORY_SEEDS", 4))))
def test_log_and_blame_know_who_wrote_each_cell(empty, seed):
    story = Story(empty, seed)
    table, history = story.table, story.history
    options = {"key": [table.names[0]]} if seed % 2 else {}
    names = {row: cells[0][-1][1] for row, cells in table.rows.items()}

    history.id(1)
    every = binoc_vcs.blame(table.path, repo=empty.path, column=table.names.values(), **options)
    assert [(b["value"], b["commit"]) for b in every] == [
        (table.spelled(column, cells[column][-1][1]), history.id(cells[column][-1][0]))
        for cells in table.rows.values()
        for column in table.names
    ]
    assert list(history.blame(table.path, **options).values()) == [
        max(cell[-1][0] for cell in cells.values()) for cells in table.rows.values()
    ]

    cells = [(row, column) for row in table.rows for column in table.names]
    cells.sort(key=lambda cell: -len(table.rows[cell[0]][cell[1]]))
    for row, column in cells[:2]:
        asked = {"row": f"{table.names[0]}={names[row]}", "column": table.names[column]}
        assert writes(history.log(table.path, **asked, **options)) == table.rows[row][column]

    row, column = next(cell for cell in cells if KINDS[cell[1]] == "word")
    came, went = (*table.rows[row][column], None)[:2]
    found = history.log(table.path, value=came[1], **options)
    assert writes(found) == [came, *filter(None, [went])]

    for _, gone in list(table.lost.values())[:1]:
        found = history.log(table.path, row=gone[0][-1][1], **options)
        assert "remove" in {event["action"] for event in found}
        assert (found[-1]["action"], found[-1]["commit"]) == ("add", gone[0][0][0])
