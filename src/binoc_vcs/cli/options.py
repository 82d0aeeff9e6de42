"""Arguments that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from binoc_vcs.comparison.project import in_repository

_Command = TypeVar("_Command", bound=Callable[..., Any])
FILE = click.Path(path_type=Path)


class WithPaths(click.Command):
    """Passes the words after `--` as `paths`, which is None if there is no `--`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else None
        rest = super().parse_args(ctx, args[:cut])
        ctx.params["paths"] = None if cut is None else tuple(args[cut + 1 :])
        return rest


def example(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def _all(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _columns(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, in_repository((value or "").split(",")))))


def _share(ctx: click.Context, param: click.Parameter, value: str | None) -> float | None:
    try:
        if value is None or 0 <= float(value) < 1:
            return None if value is None else float(value)
    except ValueError:
        pass
    raise click.BadParameter(f"'{value}' is not a number from 0 to under 1, such as 1e-6 or 0.01.")


staged = click.option("--staged", "--cached", is_flag=True, help="Compare with what is staged.")
fetch = click.option(
    "--fetch", is_flag=True, help="Download the DVC, LFS, annex or git data that is missing."
)
key = click.option(
    "--key", metavar="COL[,COL]", callback=_columns, help="Match rows by these columns."
)
row = click.option(
    "--row", metavar="KEY", help="One row: its key, with commas between parts, or COLUMN=VALUE."
)
reading = _all(
    click.option("--config", type=FILE, metavar="FILE", help="Use this config for both sides."),
    key,
    click.option(
        "--tolerance",
        metavar="X",
        callback=_share,
        help="Leave out numbers that differ by at most this share, such as 1e-6.",
    ),
)
period = _all(
    click.option(
        "--since", metavar="DATE", help="From the start of this day, month or year, as 2024-03."
    ),
    click.option("--until", metavar="DATE", help="To the end of this day, month or year."),
)
working = _all(
    fetch,
    click.option(
        "--jobs",
        "-j",
        type=click.IntRange(1),
        metavar="N",
        help="Processes to use. By default, all cores where it pays.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
output = _all(
    click.option(
        "--format",
        metavar="FORMAT",
        help="markdown, json, html, terminal, or text for a sentence or two. "
        "By default terminal on a terminal, else markdown.",
    ),
    click.option(
        "--output",
        "-o",
        multiple=True,
        metavar="[FORMAT:]FILE",
        help="Also write this file. May be repeated.",
    ),
    click.option("--quiet", "-q", is_flag=True, help="Print no report."),
    click.option(
        "--verbosity", type=click.Choice(["summary", "examples", "full"]), help="How much to show."
    ),
    click.option("--stat", is_flag=True, help="One line per file."),
    click.option(
        "--color",
        type=click.Choice(["auto", "always", "never"]),
        default="auto",
        help="When to use colour.",
    ),
    click.option(
        "--max-chars",
        type=click.IntRange(200),
        metavar="N",
        help="Fit the Markdown into a comment of this size.",
    ),
    click.option(
        "--max-rows",
        type=click.IntRange(0),
        metavar="N",
        help="How many changed rows of a table the HTML report holds. By default 5000.",
    ),
    click.option("--strict", is_flag=True, help="Exit with 2 if anything could not be read."),
)
