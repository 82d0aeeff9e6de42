"""`git binoc check`."""

from collections.abc import Sequence
from pathlib import Path

import click

from binoc_vcs.cli import accepting, options, output, streams
from binoc_vcs.cli.progress import working
from binoc_vcs.comparison.project import Project
from binoc_vcs.errors import BinocError
from binoc_vcs.gate.names import TRAILER
from binoc_vcs.integrations import framework
from binoc_vcs.workflows import check as workflow


@click.command(
    cls=options.WithPaths,
    epilog=options.example(
        "git binoc check origin/main...HEAD --fetch --strict",
        "git binoc check --staged --accept rows_removed",
    ),
)
@click.argument("revisions", nargs=-1, metavar="[A [B]]")
@options.staged
@click.option("--strict", is_flag=True, help="Also fail on data that is missing or unreadable.")
@accepting.accept
@click.option(
    "--message",
    type=options.FILE,
    metavar="FILE",
    help="Obey the Binoc-Accept trailers of this commit message.",
)
@options.working
def check(
    revisions: tuple[str, ...],
    paths: tuple[str, ...] | None,
    staged: bool,
    strict: bool,
    accept: tuple[str, ...],
    message: Path | None,
    fetch: bool,
    jobs: int | None,
    scheduler: str | None,
) -> int:
    """Exit with 1 if the change damages the data.

    It fails on the tags in check.fail_on and on the limits of each table, both as committed at A,
    and on key policies set to error. A commit's Binoc-Accept trailer accepts what that commit did.
    """
    if paths:
        raise click.UsageError("check takes no paths. It covers what the config at A includes.")
    project = Project.find(fetch=fetch)
    too_early = staged and not message and framework.in_commit()
    plain = not (revisions or strict or fetch)
    if too_early and plain and framework.gate_follows(project.repository):
        click.echo("Left to the commit-msg hook, which can read the message.", err=True)
        return 0
    with working("Checking", jobs, scheduler) as executor:
        verdict = workflow.check(
            project,
            revisions,
            staged=staged,
            strict=strict,
            accept=accept,
            message=message,
            executor=executor,
        )
    lines = [*verdict.accepted_lines(), *verdict.fault_lines()]
    output.write("".join(f"{streams.log_line(line)}\n" for line in lines))
    if verdict.fetch_failed:
        raise BinocError("The check is incomplete, as --fetch did not get all the data.")
    if not verdict.faults:
        return 0
    advice = _advice(verdict.acceptable, message, too_early=too_early)
    click.echo(advice if verdict.can_be_accepted else "The check failed.", err=True)
    return 1


def _advice(names: Sequence[str], message: Path | None, *, too_early: bool) -> str:
    listed = ",".join(names)
    trailer = f"`{TRAILER}: {', '.join(names)}`"
    if message:
        how = f"add the line {trailer} to the message.\nYour message is still in {message}"
    elif too_early:
        how = (
            f"commit with SKIP=binoc-check, and with the line {trailer} in the message.\n"
            "The hook binoc-gate, unlike this one, reads that line itself"
        )
    else:
        how = f"put {trailer} in its commit message, or pass --accept {listed}"
    return f"The check failed. If the change is meant, {how}."
