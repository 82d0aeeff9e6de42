"""The vector runner, for the standard pack's tests and for any plugin's."""

from pathlib import Path

from binoc_vcs import helpers


def check_vector(folder: str | Path, *, update: bool = False) -> None:
    """Raise AssertionError unless a vector gives what it expects, as folders and through git.

    With `update`, rewrite its `expected.md` first.
    """
    # Running a vector takes the whole product, which plugins must not have to import.
    helpers.load("check_vector")(Path(folder), update=update)
