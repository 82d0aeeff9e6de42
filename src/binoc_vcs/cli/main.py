"""The three scripts, and the boundary where failures become messages and exit statuses."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
import tempfile
from importlib import import_module
from typing import NoReturn

import click

from binoc_vcs.cli import streams
from binoc_vcs.errors import BinocError, is_disk_full
from binoc_vcs.version import __version__

BAD_INPUT, BUG, INTERRUPTED = 2, 3, 130
COMMANDS = (
    "diff",
    "extract",
    "log",
    "blame",
    "init",
    "record",
    "changelog",
    "release",
    "sync",
    "draft",
    "check",
    "merge",
    "install",
    "uninstall",
    "difftool",
    "driver",
    "rules",
    "schema",
)
"""Each has a module of its name, which is imported only to run or describe it."""
SCRIPTS = {"git-binoc": None, "git-binoc-diff": "diff", "dvc-binoc": "dvc"}
HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=_Commands, epilog="\b\nExample:\n  git binoc diff v1 v2")
def binoc() -> None:
    """Say what changed in the data between two revisions, and keep that record."""


def top(script: str) -> click.Command:
    name = SCRIPTS[script]
    return _command(name) if name else binoc


def git_binoc() -> NoReturn:
    _run("git-binoc", "git binoc")


def git_binoc_diff() -> NoReturn:
    _run("git-binoc-diff", "git binoc-diff")


def dvc_binoc() -> NoReturn:
    _run("dvc-binoc", "dvc-binoc")


def _command(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"binoc_vcs.cli.{name}"), name)
    return command


def _run(script: str, name: str) -> NoReturn:
    # Worker processes must not import code from the repository they stand in.
    os.environ["PYTHONSAFEPATH"] = "1"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads only slow the start
    gc.set_threshold(100_000)  # rows make millions of objects and hardly a cycle
    for ending in filter(None, (signal.SIGTERM, getattr(signal, "SIGHUP", None))):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda number, frame: sys.exit(128 + number))
    streams.outlast_readers()
    logging.getLogger("binoc_vcs").addHandler(_Warnings())
    status = _status(script, name)
    gc.freeze()  # so that exiting does not walk them all
    sys.exit(status)


def _status(script: str, name: str) -> int:
    try:
        command = click.version_option(__version__, message="binoc-vcs %(version)s")(top(script))
        variable = f"_{script.upper().replace('-', '_')}_COMPLETE"
        if instruction := os.environ.get(variable):
            from click.shell_completion import shell_complete

            return shell_complete(command, dict(HELP), script, variable, instruction)
        with command.make_context(name, sys.argv[1:], **HELP) as context:  # type: ignore[arg-type]
            return command.invoke(context) or 0
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except (KeyboardInterrupt, click.Abort):
        return INTERRUPTED
    except expected_errors() as error:
        click.echo(f"error: {explanation(error)}", err=True)
        return BAD_INPUT
    except Exception:
        import traceback

        traceback.print_exc()
        click.echo(
            "error: this is a bug in binoc-vcs. Please report it with the lines above.", err=True
        )
        return BUG


def expected_errors() -> tuple[type[Exception], ...]:
    """The failures that get a message. Any other is a bug."""
    from binoc_vcs.sdk import UnavailableError

    return BinocError, UnavailableError, OSError, MemoryError


def explanation(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory. Compare fewer files at once, with --jobs 1."
    if is_disk_full(error):
        return (
            "The disk is full. Free some space, "
            f"or point TMPDIR (now {tempfile.gettempdir()}) elsewhere."
        )
    return "\n".join(map(streams.log_line, str(error).split("\n")))


class _Warnings(logging.Handler):
    """Each warning once, on stderr."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self.said:
            self.said.add(message)
            click.echo(f"warning: {explanation(BinocError(message))}", err=True)
