"""`git binoc changelog`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from binoc_vcs.cli import options, streams
from binoc_vcs.cli.output import OutputOptions
from binoc_vcs.cli.progress import working
from binoc_vcs.comparison import arguments, rendering
from binoc_vcs.comparison.period import Period
from binoc_vcs.comparison.project import Project, in_repository
from binoc_vcs.sdk import count
from binoc_vcs.workflows import changelog as workflow


@click.command(
    cls=options.WithPaths,
    epilog=options.example(
        "git binoc changelog v1..HEAD -- data/", "git binoc changelog --releases --write"
    ),
)
@click.argument("sources", nargs=-1, metavar="[RANGE | FILE.json...] [-- PATH...]")
@click.option(
    "--releases", is_flag=True, help="A section per tag with its net change, not per commit."
)
@click.option("--write", is_flag=True, help="Add the missing sections to the changelog file.")
@options.period
@options.output
@options.working
def changelog(
    sources: tuple[str, ...],
    paths: tuple[str, ...] | None,
    releases: bool,
    write: bool,
    since: str | None,
    until: str | None,
    fetch: bool,
    jobs: int | None,
    scheduler: str | None,
    **shown: Any,
) -> None:
    """Combine changesets into one document.

    They come from notes where those are current, else from the data; or from the files given.
    """
    output, limits = OutputOptions(**shown), in_repository(paths or ())
    files = len(sources) > 1 or any(s.endswith(".json") or Path(s).is_file() for s in sources)
    if (files and (releases or write)) or (write and paths):
        raise click.UsageError("--write takes no files or paths, and --releases no files.")
    period = Period.parse(since, until)
    if files and period:
        raise click.UsageError("--since and --until select commits, so they take no files.")
    notices: list[str] = []
    if files:
        report = rendering.report(workflow.of_files(sources, limits), arguments.config_here())
    else:
        project, revision = Project.find(fetch=fetch), next(iter(sources), None)
        with working("Reading history", jobs, scheduler) as executor:
            if write:
                path, written = workflow.write(
                    project,
                    revision,
                    releases=releases,
                    period=period,
                    executor=executor,
                    notify=notices.append,
                )
                _say(notices)
                said = f"Wrote {count(written, 'section')} to {path.name}."
                click.echo(said if written else f"{path.name} needs no new section.", err=True)
                return
            sections = workflow.of_history(
                project,
                revision,
                limits,
                releases=releases,
                period=period,
                executor=executor,
                notify=notices.append,
            )
        report = rendering.report(sections, project.config)
    if output.reads_data:
        from binoc_vcs.workflows.previews import StoredOrigin

        report = replace(report, origin=StoredOrigin(fetch=fetch))
    output.show(replace(report, changelog=True, by_action=releases))
    _say(notices)


def _say(notices: list[str]) -> None:
    for notice in filter(None, notices):
        click.echo(streams.log_line(notice), err=True)
