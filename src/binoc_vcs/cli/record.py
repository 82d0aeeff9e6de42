"""`git binoc record`."""

import click

from binoc_vcs.cli import options, time_limit


@click.command(epilog=options.example("git binoc record --all"))
@click.argument("revision", required=False, metavar="[COMMIT|RANGE]")
@click.option("--all", "whole", is_flag=True, help="Record the whole history up to COMMIT.")
@click.option("--hook", is_flag=True, help="As a hook: be quiet, keep to --timeout, never fail.")
@time_limit.timeout
@options.working
def record(
    revision: str | None,
    whole: bool,
    hook: bool,
    timeout: float,
    fetch: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Attach each commit's changeset as a note.

    Notes that are current are skipped, so an interrupted run resumes where it stopped.
    """
    if hook and time_limit.delegated(timeout, "`git binoc record` finishes the note."):
        return
    from binoc_vcs.cli.progress import working
    from binoc_vcs.comparison.project import Project
    from binoc_vcs.integrations import hooks
    from binoc_vcs.sdk import count
    from binoc_vcs.workflows import record as workflow

    project = Project.find(fetch=fetch)
    if hook and hooks.stand_back(project.repository):
        return
    revision = revision or (hooks.new_commits() if hook else "HEAD")
    with working("Recording", 1 if hook else jobs, scheduler) as executor:
        outcome = workflow.record(project, revision, whole=whole, executor=executor)
    click.echo(
        f"Recorded {count(outcome.recorded, 'commit')}; "
        f"{outcome.current:,} already had a current note.",
        err=True,
    )
    if outcome.kept:
        click.echo(
            f"Kept the older note of {count(outcome.kept, 'commit')}, whose data is not at hand.",
            err=True,
        )
    if outcome.incomplete:
        click.echo(
            f"warning: {count(outcome.incomplete, 'commit')} could not be recorded. "
            "`git binoc changelog` says why.",
            err=True,
        )
