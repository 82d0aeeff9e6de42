"""Invented rows, and ways to deal them out to shards and splits."""

import gzip
import json
import random

import pyarrow as pa
from files import parquet, xlsx
from support import to_csv

import binoc_vcs

WRITERS = {
    "csv": lambda rows: to_csv([list(rows[0]), *(row.values() for row in rows)]).encode(),
    "jsonl": lambda rows: "".join(json.dumps(row) + "\n" for row in rows).encode(),
    "parquet": lambda rows: parquet(pa.Table.from_pylist(rows)),
    "xlsx": lambda rows: xlsx([list(rows[0]), *(list(row.values()) for row in rows)]),
    "csv.gz": lambda rows: gzip.compress(WRITERS["csv"](rows), mtime=0),
}
as_csv = WRITERS["csv"]


def reviews(start, stop):
    """Row n is the same in every call."""

    def review(n):
        dice = random.Random(n)
        text = " ".join(f"w{dice.randrange(3000)}" for _ in range(4))
        return {"id": n, "text": text, "label": dice.choice(["pos", "neg"])}

    return list(map(review, range(start, stop)))


def sharded(rows, count, name="train-{n:05}-of-{count:05}", format="csv"):
    size = -(-len(rows) // count)
    return {
        f"{name.format(n=n, count=count)}.{format}": WRITERS[format](rows[n * size :][:size])
        for n in range(count)
    }


def edited(rows, *numbers, **cells):
    return [row | cells if n in numbers else row for n, row in enumerate(rows)]


def the_set(changeset):
    [found] = (node for node in changeset.root.walk() if "shards" in node.details)
    return found


def totals(node):
    fields = ("rows_before", "rows_after", "rows_added", "rows_removed", "cells_changed")
    return tuple(node.details["table"][field] for field in fields)


def lines(changeset, **options):
    """The entries of the Markdown report, without its title and escapes."""
    text = binoc_vcs.render(changeset, **options).replace("\\", "")
    return [line for line in text.splitlines() if line.lstrip().startswith("- ")]


def headlines(changeset, **options):
    return [line for line in lines(changeset, **options) if line.startswith("- ")]


def tagged(changeset, tag):
    return [node.path for node in changeset.root.walk() if f"binoc.{tag}" in node.tags]
