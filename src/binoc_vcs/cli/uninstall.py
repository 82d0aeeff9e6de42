"""`git binoc uninstall`."""

import click

from binoc_vcs.cli import options, parts
from binoc_vcs.comparison.project import Project
from binoc_vcs.integrations import install as workflow


@click.command(epilog=options.example("git binoc uninstall --hooks"))
@parts.difftool
@parts.driver
@parts.hooks
@parts.gate
@parts.merge_driver
def uninstall(**flags: bool) -> None:
    """Remove what install set up.

    Without options: all of it. Notes, the config and the changelog stay.
    """
    parts.say(
        workflow.uninstall(Project.find(), parts.chosen(flags, otherwise=flags)),
        "Not installed; nothing was changed.",
    )
