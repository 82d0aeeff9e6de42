"""An invented zoo in several formats, and what a report says when it changes."""

import copy
import json
import random

import pyarrow as pa
import yaml
from files import parquet
from support import compare, to_csv

import binoc_vcs

_ANIMALS = """Aardvark Badger Caracal Dingo Echidna Fossa Gerbil Hyrax Ibex Jackal Kudu Lemur Marmot
Numbat Ocelot Pangolin Quokka Raccoon Serval Tapir Urial Vicuna Wombat Xerus"""
NAMES = _ANIMALS.split()
WRITERS = {
    "csv": lambda rows: to_csv([rows[0], *(row.values() for row in rows)]),
    "json": json.dumps,
    "jsonl": lambda rows: "".join(f"{json.dumps(row)}\n" for row in rows),
    "yaml": lambda rows: yaml.safe_dump(rows, sort_keys=False),
    "parquet": lambda rows: parquet(pa.Table.from_pylist(rows)),
}


def zoo():
    draw = random.Random(1)
    return [
        {
            "tag": f"Z{100 + 7 * n}",
            "zone": ("north", "south", "east")[n % 3],
            "name": name,
            "kg": round(draw.uniform(1, 90), 1),
            "cm": draw.randint(20, 200),
            "born": f"20{draw.randint(10, 22)}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
        }
        for n, name in enumerate(NAMES)
    ]


def edited(rows, change, where=slice(None)):
    """A copy in which some rows have the fields that `change` gives for them."""
    rows = copy.deepcopy(rows)
    for row in rows[where]:
        row.update(change(row))
    return rows


def changeset(old, new, suffix="csv", config=None):
    return compare(*({f"t.{suffix}": WRITERS[suffix](side)} for side in (old, new)), config)


def lines(found):
    """The report of one file, without its title, its Markdown and the remarks on guesses."""
    text = binoc_vcs.render(found).replace("\\[", "[").replace("\\]", "]")
    items = (line.strip()[2:] for line in text.splitlines() if line.lstrip().startswith("- "))
    return [item.partition("**: ")[2] or item for item in items if not item.endswith("*")]


def told(old, new, suffix="csv", config=None):
    return lines(changeset(old, new, suffix, config))
