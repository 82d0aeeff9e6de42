"""The vector runner, for the standard pack's tests and for any plugin's."""

from importlib import import_module
from pathlib import Path


def check_vector(folder: str | Path, *, update: bool = False) -> None:
    """Raise AssertionError unless a vector gives what it expects, as folders and through git.

    With `update`, rewrite its `expected.md` first.
    """
    # Running a vector takes the whole product, which plugins must not have to import.
    import_module("binoc_vcs.integrations.vectors").check(Path(folder), update=update)
