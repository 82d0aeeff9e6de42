"""Run a hook's work in a child process, so that neither a crash nor a slow table blocks git."""

import os
import subprocess
import sys
import tempfile

import click

_CHILD = "BINOC_VCS_IN_HOOK"

timeout = click.option(
    "--timeout",
    type=click.FloatRange(0),
    default=10.0,
    metavar="SECONDS",
    show_default=True,
    help="Give up after this long.",
)


def delegated(seconds: float, remedy: str) -> bool:
    """Run this same command in a child process, and return True. In that child, return False."""
    if _CHILD in os.environ:
        return False
    program = "from binoc_vcs.cli.main import git_binoc; git_binoc()"
    argv = [sys.executable, "-P", "-c", program, *sys.argv[1:]]
    try:
        with tempfile.TemporaryDirectory(prefix="binoc-", ignore_cleanup_errors=True) as scratch:
            env = os.environ | {_CHILD: "1", "TMPDIR": scratch}
            done = subprocess.run(
                argv, env=env, timeout=seconds, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE
            )
        for line in done.stderr.decode(errors="replace").splitlines():
            if line.startswith(("error: ", "warning: ")):
                click.echo(f"binoc: {line}", err=True)
    except subprocess.TimeoutExpired:
        click.echo(f"binoc: gave up after {seconds:g} s. {remedy}", err=True)
    except OSError as error:
        click.echo(f"binoc: could not run ({error.strerror}). {remedy}", err=True)
    return True
