"""`git binoc sync`."""

from itertools import compress

import click

from binoc_vcs.cli import options
from binoc_vcs.comparison.project import Project
from binoc_vcs.workflows import sync as workflow


@click.command(epilog=options.example("git binoc sync origin"))
@click.argument("remote", required=False)
def sync(remote: str | None) -> None:
    """Fetch, merge and push the notes.

    Clone, pull and push do not carry notes. This never forces, and keeps every note of both sides.
    """
    name, received, sent = workflow.sync(Project.find(fetch=True), remote)
    done = compress([f"Received notes from {name}.", f"Sent notes to {name}."], [received, sent])
    click.echo(" ".join(done) or f"The notes are the same here and at {name}.", err=True)
