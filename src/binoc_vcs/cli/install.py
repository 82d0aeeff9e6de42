"""`git binoc install`."""

import click

from binoc_vcs.cli import options, parts
from binoc_vcs.comparison.project import Project
from binoc_vcs.integrations import install as workflow


@click.command(epilog=options.example("git binoc install --driver"))
@parts.difftool
@parts.driver
@parts.hooks
@parts.gate
@parts.merge_driver
@click.option("--commit-message", is_flag=True, help="Also put the summary into commit messages.")
def install(**flags: bool) -> None:
    """Set up git in this repository.

    Without options: the difftool, the driver and the hooks.
    """
    parts.say(
        workflow.install(Project.find(), parts.chosen(flags)),
        "Already installed; nothing was changed.",
    )
