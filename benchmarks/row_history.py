"""`log` and `blame` over many commits of one table."""

import json
import random
import subprocess
import sys

import generate
from timing import ENV, MILLION, Timing, report, run, timed

ROWS = 5000
READ_EACH_VERSION = """
import csv, io, subprocess
ids = subprocess.check_output(["git", "rev-list", "HEAD", "--", "t.csv"]).split()
git = subprocess.Popen(["git", "cat-file", "--batch"], stdin=-1, stdout=-1)
for commit in ids:
    git.stdin.write(commit + b":t.csv\\n")
    git.stdin.flush()
    data = git.stdout.read(int(git.stdout.readline().split()[2]) + 1)
    rows = list(csv.reader(io.StringIO(data.decode(), newline="")))
"""


def build(folder, commits):
    """Each commit edits three cells, every tenth adds a row, and every hundredth sorts anew.

    Returns, for each key, the numbers of the commits that wrote its row.
    """
    chance, [text] = random.Random(7), generate.small_tables(1, ROWS + commits // 10)
    header, *rows = (line.split(",") for line in text.splitlines())
    rows, spare = rows[:ROWS], rows[ROWS:]
    writers = {row[0]: [0] for row in rows}
    folder.mkdir(parents=True, exist_ok=True)
    run(folder, "git", "init", "-q", "-b", "main")
    importing = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(importing, cwd=folder, env=ENV, stdin=subprocess.PIPE) as git:
        for number in range(commits):
            for row in chance.sample(rows, 3 * bool(number)):
                row[4] = str(MILLION + number)
                writers[row[0]].append(number)
            if number % 10 == 9:
                rows.append(spare.pop())
                writers[rows[-1][0]] = [number]
            if number % 100 == 50:
                chance.shuffle(rows)
            data = "".join(",".join(row) + "\n" for row in (header, *rows)).encode()
            who = f"{number} <b@example.org> {MILLION + number} +0000"
            head = f"commit refs/heads/main\ncommitter {who}\ndata 4\ndata\n"
            git.stdin.write(f"{head}M 644 inline t.csv\ndata {len(data)}\n".encode() + data)
    run(folder, "git", "reset", "-q", "--hard")
    run(folder, "git", "repack", "-adfq")
    return writers


def measure(folder, commits):
    writers = build(folder, commits)
    key = max(writers, key=lambda key: (writers[key][0] == 0, len(writers[key])))
    log = timed(folder, "git-binoc", "log", "t.csv", "--row", key, "--format", "json")
    if [int(event["author"]) for event in json.loads(log.output)] != writers[key][::-1]:
        sys.exit(f"wrong answer: the log of {key} should have the commits {writers[key]}")
    blame = timed(folder, "git-binoc", "blame", "t.csv", "--format", "json")
    found = {record["row"]: int(record["author"]) for record in json.loads(blame.output)}
    if found != {key: numbers[-1] for key, numbers in writers.items()}:
        sys.exit("wrong answer: blame names another commit than the last writer")
    return log, blame


def row_history(folder):
    log, blame = measure(folder / "long", 1000)
    patches = timed(folder / "long", "git", "log", "-p", "t.csv")
    reading = timed(folder / "long", sys.executable, "-c", READ_EACH_VERSION)
    plain = Timing(patches.seconds + reading.seconds, max(patches.mib, reading.mib))
    peer = "`git log -p` and `csv`"
    report("`log --row`, 1,000 commits of 5,000 rows", log, peer, plain, 2)
    report("`blame` of the same", blame, peer, plain, 4)
    few = measure(folder / "short", 100)
    for name, mine, theirs in zip(("log --row", "blame"), (log, blame), few, strict=True):
        report(f"`{name}`, memory", mine, "100 commits", theirs, 1.2, "mib")


CASES = (row_history,)
