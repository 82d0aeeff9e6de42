"""The cases for datasets of many files: sharded tables, and a folder of images in DVC."""

import hashlib
import io
import json
import shutil
import sys

import generate
import numpy as np
from timing import MILLION, Timing, commit, dvc_project, nodes, ours, report, timed

FORMATS = {"csv": "CSV", "parquet": "Parquet"}


def write_shards(folder, frame, count, suffix):
    folder.mkdir(parents=True)
    for number, shard in enumerate(frame.iter_slices(-(-len(frame) // count))):
        getattr(shard, f"write_{suffix}")(folder / f"t-{number:05}-of-{count:05}.{suffix}")


def revised(rows):
    dice = np.random.default_rng(7)
    old = generate.table(rows, dice)
    return old, *generate.revise(old, generate.table(rows // 200, dice, rows), dice)


def compared(folder, old, new, truth, counts, suffix):
    for side, frame, count in zip(("old", "new"), (old, new), counts, strict=True):
        write_shards(folder / side, frame, count, suffix)
    timing = ours(folder, truth, "--no-index", "old", "new")
    shutil.rmtree(folder)
    return timing


def resharded(folder):
    change = revised(MILLION)
    for suffix, name in FORMATS.items():
        one, many = (compared(folder / "t", *change, n, suffix) for n in ((1, 1), (20, 32)))
        report(f"1M rows of {name}, from 20 shards to 32", many, "One file", one, 1.5)


def resharded_ten_million(folder):
    change = revised(10 * MILLION)
    for suffix, name in FORMATS.items():
        mine = compared(folder / "t", *change, (200, 320), suffix)
        work = f"10M rows of {name}, from 200 shards to 320, memory"
        report(work, mine, "A limit", Timing(0, 1024), 1, "mib")


def one_shard(folder):
    """In git, where nothing need be read to know that a shard is unchanged."""
    rows, dice = 5000, np.random.default_rng(7)
    whole = generate.table(200 * rows, dice)
    changed, truth = generate.revise(whole[:rows], generate.table(25, dice, len(whole)), dice)
    for suffix, name in FORMATS.items():
        timings = {}
        for count in (200, 1):
            repo = folder / f"{suffix}{count}"
            write_shards(repo, whole[: count * rows], count, suffix)
            commit(repo, {}, "v1")
            getattr(changed, f"write_{suffix}")(min(repo.glob("t-*")))
            commit(repo, {}, "v2")
            timings[count] = ours(repo, truth, "v1", "v2")
        report(f"One changed {name} shard of 200", timings[200], "It alone", timings[1], 1.5)


def images(folder):
    """500 images move from train to test and 500 are new, so both splits are searched for leaks."""
    if not dvc_project(folder):
        return
    from PIL import Image

    def draw(number):
        Image.frombytes("L", (4, 4), hashlib.md5(b"%d" % number).digest()).save(
            data := io.BytesIO(), "PNG"
        )
        return cache(folder, data.getvalue())

    def place(number, split):
        return f"{split}/class{number % 100}/{number}.png"

    files = {place(n, "train" if n % 1000 < 800 else "test"): draw(n) for n in range(100_000)}
    track(folder, files, "v1")
    for number in range(500):
        files[place(number, "test")] = files.pop(place(number, "train"))
        files[place(100_000 + number, "train")] = draw(100_000 + number)
    track(folder, files, "v2")
    mine = timed(folder, "git-binoc-diff", "v1", "v2", "--format", "json")
    actions = [node["action"] for node in nodes(json.loads(mine.output)["root"])]
    if (actions.count("move"), actions.count("add")) != (500, 500):
        sys.exit("wrong answer: 500 images should have moved, and 500 been added")
    theirs = timed(folder, "dvc", "diff", "v1", "v2")
    report("100,000 images in DVC, 1,000 moved or added", mine, "`dvc diff`", theirs, 1)


def cache(folder, data, ending=""):
    """Store an object as `dvc add` would, which takes minutes for so many files."""
    md5 = hashlib.md5(data).hexdigest() + ending
    path = folder / ".dvc/cache/files/md5" / md5[:2] / md5[2:]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return md5


def track(folder, files, tag):
    manifest = [{"md5": md5, "relpath": path} for path, md5 in sorted(files.items())]
    md5 = cache(folder, json.dumps(manifest).encode(), ".dir")
    pointer = f"outs:\n- md5: {md5}\n  nfiles: {len(files)}\n  hash: md5\n  path: images\n"
    commit(folder, {"images.dvc": pointer}, tag)


CASES = (resharded, resharded_ten_million, one_shard, images)
