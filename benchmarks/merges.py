"""Replay the merges in which git's line merge conflicts, and compare with what was committed.

python benchmarks/merges.py REPOSITORY... [--keep FOLDER]

A resolution needed no judgement if it is the base, less the rows that either side removed, plus
those that either added. An edited row counts as both.
"""

import argparse
import csv
import io
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path

from binoc_vcs.integrations import merge_driver
from binoc_vcs.sdk.data.merging import VERSIONS, Markers, MergeRequest
from binoc_vcs.sdk.data.semantics import Dataset

PATTERNS = ("*.csv", "*.tsv", "*.jsonl", "*.ndjson")
merge_lines = partial(merge_driver.by_lines, Markers())


def git(repository, *arguments):
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True).stdout


def conflicts(repository):
    """Each table on which a merge conflicted: its path, three versions and resolution."""
    seen = set()
    for line in git(repository, "rev-list", "--all", "--merges", "--parents").decode().splitlines():
        merge, *parents = line.split()
        bases = git(repository, "merge-base", "--all", *parents).decode().split()
        if len(parents) != 2 or len(bases) != 1:
            continue
        listing = ("diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM", *bases)
        ours, theirs = (git(repository, *listing, p, "--", *PATTERNS).split(b"\0") for p in parents)
        for path in sorted(name.decode() for name in set(ours) & set(theirs) if name):
            found = tuple(git(repository, "show", f"{c}:{path}") for c in (*bases, *parents, merge))
            if found[-1] and hash(found) not in seen and not merge_lines(found[:3]).clean:
                seen.add(hash(found))
                yield merge, path, found[:3], found[3]


def rows(data, path):
    text = io.StringIO(data.decode("utf-8-sig", "replace"), newline="")
    if not path.endswith("sv"):
        return text.read().splitlines()
    return [tuple(r) for r in csv.reader(text, delimiter=",\t"[path.endswith(".tsv")]) if r]


def needs_no_judgement(versions, resolution, path):
    base, ours, theirs = (Counter(rows(version, path)) for version in versions)
    added, removed = (ours - base) | (theirs - base), (base - ours) | (base - theirs)
    return Counter(rows(resolution, path)) == base - removed + added


def outcome(merged, resolution, path):
    if not merged.clean:
        return "left to git" if "line merge" in merged.messages[0] else "conflict"
    ours, theirs = rows(merged.data, path), rows(resolution, path)
    if ours == theirs:
        return "as committed"
    return "same rows, other order" if Counter(ours) == Counter(theirs) else "clean but different"


def replay(path, versions):
    return merge_driver.merged(
        MergeRequest(
            path=path,
            versions=versions,
            dataset=Dataset(),
            markers=Markers(),
            shows_values=True,
            merge_lines=merge_lines,
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--keep", type=Path, help="write the merges that differ here, to be read")
    arguments, counts = parser.parse_args(), Counter()
    for repository in arguments.repositories:
        for commit, path, versions, resolution in conflicts(repository):
            merged = replay(path, versions)
            found = outcome(merged, resolution, path)
            counts[found, needs_no_judgement(versions, resolution, path)] += 1
            if arguments.keep and found != "as committed":
                folder = arguments.keep / found / f"{commit[:10]}-{path.replace('/', '-')}"
                folder.mkdir(parents=True, exist_ok=True)
                files = dict(zip(VERSIONS, versions, strict=True))
                for name, data in (
                    files | {"committed": resolution, "merged": merged.data}
                ).items():
                    (folder / name).write_bytes(data)
                (folder / "messages").write_text("\n".join(merged.messages), "utf-8")
    print("| Outcome | Needed no judgement | Others |\n|---|---|---|")
    for found in sorted({found for found, _ in counts}):
        print(f"| {found} | {counts[found, True]} | {counts[found, False]} |")


if __name__ == "__main__":
    main()
