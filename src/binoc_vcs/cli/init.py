"""`git binoc init`."""

import click

from binoc_vcs.cli import options
from binoc_vcs.cli.progress import working
from binoc_vcs.comparison.project import Project
from binoc_vcs.sdk import count
from binoc_vcs.workflows import init as workflow


@click.command(epilog=options.example("git binoc init && git add .binoc.yaml"))
def init() -> None:
    """Write a commented .binoc.yaml from the tracked data.

    It lists the data files and the keys and labels that fit them. An existing config is never
    overwritten.
    """
    with working("Reading the data"):
        path, keyed = workflow.init(Project.find())
    click.echo(
        f"Wrote {path.name} with keys for {count(keyed, 'table')}. Check it, then commit it.",
        err=True,
    )
