"""`git binoc release`."""

import click

from binoc_vcs.cli import accepting, options, output, streams
from binoc_vcs.cli.progress import working
from binoc_vcs.comparison.project import Project
from binoc_vcs.workflows import release as workflow


@click.command(
    epilog=options.example("git binoc release v1.1.0 && git push --follow-tags && git binoc sync")
)
@click.argument("tag")
@click.option("--dry-run", is_flag=True, help="Only print the entry.")
@click.option("--allow-incomplete", is_flag=True, help="Release even if some data cannot be read.")
@accepting.accept
@options.working
def release(
    tag: str,
    dry_run: bool,
    allow_incomplete: bool,
    accept: tuple[str, ...],
    fetch: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Write the net change into the changelog, commit and tag.

    The change is counted from the previous release. What the gate fails gets a warning, or is
    refused under check.on_release. If a step fails, nothing is released. After a kill or a full
    disk, run it again.
    """
    with working("Comparing", jobs, scheduler) as executor:
        done = workflow.release(
            Project.find(fetch=fetch),
            tag,
            dry_run=dry_run,
            allow_incomplete=allow_incomplete,
            accept=accept,
            executor=executor,
        )
    output.write(done.text)
    for line in filter(None, [*done.accepted, done.out_of_scope]):
        click.echo(streams.log_line(line), err=True)
    if done.previous:
        click.echo(f"Counted from {done.previous}.", err=True)
    if done.step:
        click.echo(f"Suggested version step: {done.step}.", err=True)
    click.echo(
        "Nothing was changed (--dry-run)." if dry_run else f"Committed and tagged {tag}.", err=True
    )
