"""Random edits of random tables, and what merging them must give.

Nothing here comes from the product. Rows and columns carry their true identities, so the oracle
needs no matching: it is a three-way merge of dictionaries.
"""

import csv
import io
import json
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field

TEXTS = ["", "ash", "Ash", "elm, wych", 'the "old" oak', "two\nlines", " pine", "érable", "a;b"]
NUMBERS = ["0", "1", "1.0", "2.5", "17", "-3"]
JSON_VALUES = [None, True, 1, "1", "true", "", "ash", [1, 2], {"a": 1}, {"a": "1"}, "érable"]


@dataclass
class Table:
    names: dict
    """The name of each column, by its identity, in order."""
    rows: dict
    """Each row by its identity, in order. It has a value for each column's identity."""
    form: dict = field(default_factory=dict)

    def records(self):
        return [{name: row[c] for c, name in self.names.items()} for row in self.rows.values()]


class Story:
    """A base and two sides. With `keyed`, the column `id` identifies each row."""

    def __init__(self, dice, *, jsonl=False, keyed=True):
        self.dice, self.jsonl, self.keyed = dice, jsonl, keyed
        columns = ["id"] * keyed + ["place", "kind", "size"] + ["note"] * dice.randint(0, 1)
        self.base = Table({c: c for c in columns}, {}, self.form())
        for number in range(dice.randint(5, 12)):
            self.add(self.base, 100 + 3 * number, number)
        self.ours, self.theirs = (self.edited(side) for side in ("ours", "theirs"))

    def form(self):
        choose = self.dice.choice
        if self.jsonl:
            return {"separators": choose([(",", ":"), (", ", ": ")]), "ascii": choose([0, 1])}
        return {
            "delimiter": choose(",,;\t"),
            "quoting": choose([csv.QUOTE_MINIMAL] * 2 + [csv.QUOTE_ALL]),
            "lineterminator": choose(["\n", "\r\n"]),
            "encoding": choose(["utf-8", "utf-8", "utf-8-sig", "cp1252", "utf-16"]),
        }

    def value(self, column):
        if column == "place":
            return f"{self.dice.choice(['North', 'South'])} {self.dice.randrange(10**6)}"
        if column == "size":
            return self.dice.choice(NUMBERS)
        return self.dice.choice(JSON_VALUES if self.jsonl else TEXTS)

    def add(self, table, number, place):
        row = {column: self.value(column) for column in table.names} | {"id": f"T{number}"}
        items = list(table.rows.items())
        items.insert(place, (number if self.keyed else self.dice.random(), row))
        table.rows = dict(items)

    def edited(self, side):
        table, dice = deepcopy(self.base), self.dice
        steps = ["edit"] * 8 + ["add"] * 5 + ["remove"] * 3 + ["sort", "move", "resave", "columns"]
        reshaped = False
        for step in dice.choices(steps, k=dice.randint(1, 4)):
            row = dice.choice(list(table.rows))
            column = dice.choice([c for c in table.names if c != "id"])
            if step == "edit":
                table.rows[row][column] = self.value(column)
            elif step == "add" and (number := dice.randrange(200, 212)) not in table.rows:
                self.add(table, number, dice.choice([len(table.rows), dice.randrange(5)]))
            elif step == "remove":
                del table.rows[row]
            elif step == "sort":
                table.rows = dict(sorted(table.rows.items(), key=lambda item: item[1]["place"]))
            elif step == "move":
                table.rows[row] = table.rows.pop(row)
            elif step == "resave":
                table.form = self.form()
            elif step == "columns" and not reshaped:
                reshaped = True
                self.reshape(table, side)
        return table

    def reshape(self, table, side):
        step, name = self.dice.randrange(4), self.dice.choice(["extra", f"by_{side}"])
        if step == 0:
            table.names[name] = name
            for identity, row in table.rows.items():
                row[name] = f"x{identity}" + self.dice.choice([""] * 9 + ["!"])
        elif step == 1:
            table.names["place"] = self.dice.choice(["site", "location"])
        elif step == 2:
            del table.names["size"]
        else:
            table.names["kind"] = table.names.pop("kind")

    def versions(self):
        return [self.written(table) for table in (self.base, self.ours, self.theirs)]

    def written(self, table):
        form = dict(table.form)
        if self.jsonl:
            options = {"separators": form["separators"], "ensure_ascii": form["ascii"]}
            return "".join(json.dumps(r, **options) + "\n" for r in table.records()).encode()
        text, encoding = io.StringIO(), form.pop("encoding")
        rows = [record.values() for record in table.records()]
        csv.writer(text, **form).writerows([table.names.values(), *rows])
        return text.getvalue().encode(encoding)

    def read(self, data):
        """The records of a result, as a multiset."""
        if self.jsonl:
            return bag(map(json.loads, data.splitlines()))
        wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        try:
            text = data.decode("utf-16" if wide else "utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252")
        delimiter = max(",;\t", key=text.splitlines()[0].count)
        return bag(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))

    def expected(self):
        """The records of the merge as a multiset, or None if the two sides conflict."""
        try:
            return bag(_merge(self.base, self.ours, self.theirs, self.jsonl).records())
        except _Clash:
            return None


_NONE = object()


class _Clash(Exception):
    pass


def bag(records):
    return Counter(
        json.dumps({k: v for k, v in record.items() if v is not _NONE}, sort_keys=True)
        for record in records
    )


def _same(a, b):
    return repr(a) == repr(b)  # so that True is not 1


def _three_way(base, ours, theirs):
    if _same(ours, base) or _same(ours, theirs):
        return theirs
    if _same(theirs, base):
        return ours
    raise _Clash


def _merge(base, ours, theirs, sparse):
    tables = base, ours, theirs
    every = {c: _three_way(*(t.names.get(c) for t in tables)) for t in tables for c in t.names}
    names, rows = {c: name for c, name in every.items() if name}, {}
    for identity in {**base.rows, **ours.rows, **theirs.rows}:
        old, a, b = (
            {c: t.rows[identity][c] for c in t.names} if identity in t.rows else None
            for t in tables
        )
        if old and not (a and b):
            if any(not _same(old.get(c, v), v) for c, v in (a or b or {}).items()):
                raise _Clash
            continue
        versions = [row or {} for row in (old, a, b)]
        row = {c: _three_way(*(version.get(c, _NONE) for version in versions)) for c in every}
        rows[identity] = {c: "" if v is _NONE and not sparse else v for c, v in row.items()}
    return Table(names, rows)
