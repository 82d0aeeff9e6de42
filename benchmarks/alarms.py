"""Run the default gate on every commit of a repository, and print each failure to be read.

python benchmarks/alarms.py REPOSITORY... [--only COMMIT...]

Each commit of the first-parent history is checked against its parent, as a pull request would be.
"""

import argparse
import logging
import subprocess
from contextlib import chdir
from pathlib import Path

from binoc_vcs.comparison.project import Project
from binoc_vcs.workflows.check import check


def commits(only):
    chosen = ["--no-walk", *only] if only else ["--first-parent", "--reverse", "HEAD"]
    log = ["git", "log", "--min-parents=1", "--format=%h %as %s", *chosen]
    return subprocess.check_output(log, encoding="utf-8", errors="replace").split("\n")[:-1]


def replay(name, only):
    checked, failed = commits(only), 0
    project = Project.find()
    for line in checked:
        commit = line.split()[0]
        verdict = check(project, [f"{commit}^", commit])
        if verdict.faults:
            failed += 1
            print(f"{name} {line}", *verdict.fault_lines(), sep="\n    ", flush=True)
    print(f"{name}: {failed} of {len(checked)} commits failed", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", metavar="COMMIT", help="check just these commits")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for repository in arguments.repositories:
        with chdir(repository):
            replay(repository.name, arguments.only)


if __name__ == "__main__":
    main()
