"""Run, time and report on whole processes. Each of our answers is checked against its truth."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass, replace

MILLION = 10**6
RUNS = 12
PATIENCE = 12
"""A command is not run again once it has had this many seconds."""
ENV = os.environ | {
    "DVC_NO_ANALYTICS": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_NAME": "benchmark" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "benchmark@example.org" for role in ("AUTHOR", "COMMITTER")},
}
# A child's peak memory starts at its parent's, so a small process stands in between.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
cpu = usage.ru_utime + usage.ru_stime
print("\\n", time.perf_counter() - start, cpu, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Timing:
    seconds: float
    """Of the best run, as are the memory and the output."""
    mib: float
    output: bytes = b""
    median: float = 0

    def __str__(self):
        median = f" ({self.median:.3g})" * bool(self.median)
        time = [f"{self.seconds:.3g} s{median}"] * bool(self.seconds)
        return ", ".join(time + [f"{self.mib:,.0f} MiB"] * bool(self.mib))


def run(folder, *argv, stdin=None):
    subprocess.run(argv, cwd=folder, env=ENV, input=stdin, check=True, capture_output=True)


def timed(folder, *argv, before=lambda: None, cpu=False, runs=RUNS):
    """The best of a few runs, by the clock or in `cpu` time. None if the program is missing."""
    if not shutil.which(argv[0]):
        print(f"skipped: {argv[0]} is not installed", file=sys.stderr)
        return None
    timings = []
    while len(timings) < runs and sum(timing.seconds for timing in timings) < PATIENCE:
        before()
        command = [sys.executable, "-S", "-c", LAUNCHER, *argv]
        done = subprocess.run(command, cwd=folder, env=ENV, capture_output=True)
        if done.returncode:
            sys.exit(f"{' '.join(argv)} failed: {done.stderr.decode()}")
        elapsed, busy, peak = map(float, done.stderr.split()[-3:])
        seconds = busy if cpu else elapsed
        timings.append(
            Timing(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stdout)
        )
    best = min(timings, key=lambda timing: timing.seconds)
    median = statistics.median(timing.seconds for timing in timings)
    return replace(best, median=median if len(timings) > 1 else 0)


def nodes(node):
    return [node, *(inner for child in node.get("children", []) for inner in nodes(child))]


def ours(folder, truth, *argv, moves=0):
    timing = timed(folder, "git-binoc-diff", *argv, "--format", "json")
    every = nodes(json.loads(timing.output)["root"])
    details = [node.get("details", {}) for node in every]
    tables = [own["table"] for own in details if "table" in own and "set" not in own]
    found = {field: sum(table[field] for table in tables) for field in truth}
    moved = sum(node["action"] == "move" and node["item_type"] == "tabular" for node in every)
    if (found, moved) != (truth, moves):
        sys.exit(f"wrong answer: {found} and {moved} moves, not {truth} and {moves}")
    return timing


def report(work, mine, peer, theirs, limit=None, field="seconds"):
    """One row of the table: our figure over the peer's, and the most it may be."""
    if theirs:
        ratio = getattr(mine, field) / getattr(theirs, field)
        verdict = (
            "" if limit is None else f"{limit:.3g}: {'met' if ratio <= limit else '**missed**'}"
        )
        ratios = f"{ratio:.3g}"
        if field == "seconds" and (mine.median or theirs.median):
            ratios += f" ({(mine.median or mine.seconds) / (theirs.median or theirs.seconds):.3g})"
        print(f"| {work} | {mine} | {peer} | {theirs} | {ratios} | {verdict} |", flush=True)


def dvc_project(folder):
    """Make one, if dvc is installed."""
    if not shutil.which("dvc"):
        print("skipped: dvc is not installed", file=sys.stderr)
        return False
    ENV["DVC_SITE_CACHE_DIR"] = str(folder / ".git" / "dvc-state")
    run(folder, "git", "init", "-q")
    run(folder, "dvc", "init", "-q")
    run(folder, "dvc", "config", "core.check_update", "false")
    return True


def commit(folder, files, tag=None):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    run(folder, "git", "init", "-q")
    run(folder, "git", "add", "-A")
    run(folder, "git", "-c", "gc.auto=0", "commit", "-qm", "data")
    if tag:
        run(folder, "git", "tag", tag)
