"""What `install` and `uninstall` share: the parts to choose from, and the report."""

from collections.abc import Iterable

import click

_USUAL = {"difftool", "driver", "hooks"}
difftool = click.option("--difftool", is_flag=True, help="The tool for git difftool -t binoc.")
driver = click.option("--driver", is_flag=True, help="Summaries of data files in plain git diff.")
hooks = click.option(
    "--hooks", is_flag=True, help="A draft before each commit, and a note after it."
)
gate = click.option("--gate", is_flag=True, help="Refuse each commit that git binoc check fails.")
merge_driver = click.option(
    "--merge-driver", is_flag=True, help="Merge delimited text and JSON Lines by row and cell."
)


def chosen(flags: dict[str, bool], otherwise: Iterable[str] = _USUAL) -> set[str]:
    return {name for name, given in flags.items() if given} or set(otherwise)


def say(changes: Iterable[str], otherwise: str) -> None:
    changed = False
    for change in changes:
        changed = True
        click.echo(f"{change}.")
    if not changed:
        click.echo(otherwise)
