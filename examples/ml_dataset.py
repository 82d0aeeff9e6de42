"""Build a repository with a small invented dataset, and a tag for each of four changes to it.

python examples/ml_dataset.py FOLDER
"""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
from PIL import Image
from pyarrow import parquet

dice = random.Random(1)


def loans(first, count, fraud=0.05, unknown=0.02, countries=("DE", "FR", "US")):
    return [
        {
            "id": number,
            "country": dice.choice(countries),
            "income": None if dice.random() < unknown else dice.randrange(20_000, 90_000),
            "label": "fraud" if dice.random() < fraud else "ok",
        }
        for number in range(first, first + count)
    ]


def write_split(name, rows, shards):
    Path("data").mkdir(exist_ok=True)
    for old in Path("data").glob(f"{name}-*"):
        old.unlink()
    size = -(-len(rows) // shards)
    for n in range(shards):
        table = pa.Table.from_pylist(rows[n * size : (n + 1) * size])
        parquet.write_table(table, f"data/{name}-{n:05}-of-{shards:05}.parquet")


def draw(folder, numbers):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number in numbers:
        Image.frombytes("L", (16, 16), dice.randbytes(256)).save(f"{folder}/{number:03}.png")


def release(tag):
    settings = ("-c", "user.name=example", "-c", "user.email=example@example.org")
    for command in (("add", "-A"), ("commit", "-qm", tag), ("tag", tag)):
        subprocess.run(["git", *settings, *command], check=True)


def main(folder):
    subprocess.run(["git", "init", "-q", folder], check=True)
    os.chdir(folder)
    Path(".binoc.yaml").write_text("output: {markdown: {max_examples_per_block: 2}}\n")
    train, test = loans(0, 3000), loans(10_000, 500)
    write_split("train", train + train[1000:1020], 3)
    write_split("test", test, 1)
    draw("scans/train/card", range(40))
    draw("scans/train/passport", range(100, 130))
    draw("scans/test/card", range(200, 210))
    release("v1")

    train, test = train[10:], test + train[:10]
    for row in [row for row in train if row["label"] == "ok"][:15]:
        row["label"] = "fraud"
    write_split("train", train, 5)
    write_split("test", test, 1)
    release("v2")

    write_split("test", test + train[500:512], 1)
    for file in sorted(Path("scans/train/card").iterdir())[:8]:
        shutil.copy(file, "scans/test/card")
    release("v3")

    write_split("train", train + loans(3000, 900, 0.5, 0.4, ("BR", "DE", "FR", "US")), 5)
    release("v4")

    draw("scans/train/card", range(40, 64))
    for file in sorted(Path("scans/train/passport").iterdir())[:12]:
        shutil.move(file, "scans/train/card")
    for file in Path("scans/test/card").iterdir():
        Image.open(file).resize((8, 8)).save(file)
    release("v5")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__))
