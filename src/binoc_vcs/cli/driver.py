"""`git binoc driver`, which git calls."""

import os
import subprocess
import sys

import click

from binoc_vcs.cli import options, output
from binoc_vcs.cli.main import explanation
from binoc_vcs.comparison.project import Project
from binoc_vcs.integrations import driver as integration


@click.command(
    context_settings={"ignore_unknown_options": True},
    epilog=options.example("git binoc install --driver && git diff v1 v2"),
)
@click.argument("arguments", nargs=-1)
def driver(arguments: tuple[str, ...]) -> None:
    """Summarise one file for git diff.

    This always exits with 0, because git would stop the whole diff otherwise.
    """
    # git prefers a driver even to the tool that `git difftool` was asked for.
    if (helper := os.environ.get("GIT_EXTERNAL_DIFF", "")).endswith("git-difftool--helper"):
        sys.exit(subprocess.call([helper, *arguments]))
    try:
        result = integration.driver(Project.find(), arguments)
        if isinstance(result, bytes):
            output.write(result)
        else:
            output.OutputOptions("terminal").show(result, paged=False)
    except Exception as error:
        output.write(f"{' '.join(arguments[:1])} could not be summarised: {explanation(error)}\n")
