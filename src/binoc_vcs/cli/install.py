"""`git binoc install` and `uninstall`."""

from collections.abc import Iterable

import click

from binoc_vcs.cli import options
from binoc_vcs.comparison.project import Project
from binoc_vcs.integrations import install as workflow

_USUAL = {"difftool", "driver", "hooks"}
_difftool = click.option("--difftool", is_flag=True, help="The tool for git difftool -t binoc.")
_driver = click.option("--driver", is_flag=True, help="Summaries of data files in plain git diff.")
_hooks = click.option(
    "--hooks", is_flag=True, help="A draft before each commit, and a note after it."
)


@click.command(epilog=options.example("git binoc install --driver"))
@_difftool
@_driver
@_hooks
@click.option("--commit-message", is_flag=True, help="Also put the summary into commit messages.")
def install(**parts: bool) -> None:
    """Set up git in this repository.

    Without options: the difftool, the driver and the hooks.
    """
    _say(
        workflow.install(Project.find(), _chosen(parts)), "Already installed; nothing was changed."
    )


@click.command(epilog=options.example("git binoc uninstall --hooks"))
@_difftool
@_driver
@_hooks
def uninstall(**parts: bool) -> None:
    """Remove what install set up.

    Without options: all of it. Notes, the config and the changelog stay.
    """
    _say(workflow.uninstall(Project.find(), _chosen(parts)), "Not installed; nothing was changed.")


def _chosen(parts: dict[str, bool]) -> set[str]:
    return {name for name, chosen in parts.items() if chosen} or _USUAL


def _say(changes: Iterable[str], otherwise: str) -> None:
    changed = False
    for change in changes:
        changed = True
        click.echo(f"{change}.")
    if not changed:
        click.echo(otherwise)
