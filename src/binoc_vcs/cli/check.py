"""`git binoc check`."""

import click

from binoc_vcs.cli import options, output, streams
from binoc_vcs.cli.progress import working
from binoc_vcs.comparison.project import Project
from binoc_vcs.workflows import check as workflow


@click.command(cls=options.WithPaths, epilog=options.example("git binoc check origin/main...HEAD"))
@click.argument("revisions", nargs=-1, metavar="[A [B]]")
@options.staged
@options.working
def check(
    revisions: tuple[str, ...],
    paths: tuple[str, ...] | None,
    staged: bool,
    fetch: bool,
    jobs: int | None,
    scheduler: str | None,
) -> int:
    """Exit with 1 if the change damages the data.

    It fails on the tags in check.fail_on, as committed at A, and on key policies set to error.
    """
    if paths:
        raise click.UsageError("check takes no paths. It covers what the config at A includes.")
    with working("Checking", jobs, scheduler) as executor:
        faults = workflow.check(
            Project.find(fetch=fetch), revisions, staged=staged, executor=executor
        )
    output.write("".join(f"{streams.log_line(fault)}\n" for fault in faults))
    if faults:
        click.echo(
            "The check failed. If the change is meant, commit it with --no-verify.", err=True
        )
    return int(bool(faults))
