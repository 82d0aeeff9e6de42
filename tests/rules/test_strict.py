"""A block is handed to polars only if the `csv` module would read it the same way."""

import csv
import io
import random
import re

import numpy as np

from binoc_vcs.rules.parse import strict

CELL = r'(?:[^",\r\n]*|"(?:[^"\r]|""|\r\n)*")'


def block(dice, width):
    def cell():
        long = "x" * dice.randint(0, 140)
        return dice.choice(["a", "", long, f'"{long}"', '"a,b"', '"a""\n"', '""'])

    rows = (",".join(cell() for _ in range(width)) for _ in range(dice.randint(1, 5)))
    text = "".join(row + dice.choice(["\n", "\r\n"]) for row in rows)
    place = dice.randrange(len(text))
    return text[:place] + dice.choice(["", *'",\r\n']) + text[place:]


def test_rows_are_counted_exactly_where_a_block_is_strict():
    dice, accepted = random.Random(1), 0
    for _ in range(2000):
        text = block(dice, width := dice.randint(2, 4))
        expected = 0
        if re.fullmatch(rf"(?:{CELL}(?:,{CELL})*\r?\n)+", text):
            rows = [row or [""] for row in csv.reader(io.StringIO(text, newline=""))]
            expected = len(rows) * (sum(map(len, rows)) == len(rows) * width)
        assert strict.count_rows(text.encode(), ord(","), width) == expected, text
        accepted += bool(expected)
    assert 500 < accepted < 1500


def test_records_are_cut_out_by_their_numbers():
    dice = random.Random(2)
    for _ in range(200):
        kinds = ["a\n", "\n", '"x\ny",z\r\n', "x" * dice.randint(1, 200) + "\n"]
        records = dice.choices(kinds[: dice.randint(1, 4)], k=dice.randint(1, 150))
        wanted = [n for n in range(len(records)) if dice.random() < 0.3]
        found = strict.cut_out("".join(records).encode(), np.array(wanted, np.int64), len(records))
        assert found.decode() == "".join(records[n] for n in wanted)
