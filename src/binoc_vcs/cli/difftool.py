"""`git binoc difftool`, which git calls."""

import click

from binoc_vcs.cli import options, output
from binoc_vcs.comparison.project import Project
from binoc_vcs.integrations import difftool as integration


@click.command(
    epilog=options.example("git binoc install --difftool && git difftool -y -t binoc v1 v2")
)
@click.argument("local")
@click.argument("remote")
@click.argument("merged", default="")
def difftool(local: str, remote: str, merged: str) -> None:
    """Compare two files or folders for git difftool."""
    output.OutputOptions().show(
        integration.difftool(Project.find(), local, remote, merged), paged=False
    )
