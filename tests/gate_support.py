"""The gate, run in this process."""

from binoc_vcs.comparison.project import Project
from binoc_vcs.workflows import check


def verdict(repo, *revisions, fetch=False, **options):
    return check.check(Project.find(repo.path, fetch=fetch), revisions, **options)


def faults(repo, *revisions, **options):
    """The lines of a failed check, or nothing."""
    return "\n".join(verdict(repo, *revisions, **options).fault_lines())


def people(numbers, score=1):
    rows = (f"{n},Person {n:03},{n * 37 % 101 * score}\n" for n in numbers)
    return "id,name,score\n" + "".join(rows)
