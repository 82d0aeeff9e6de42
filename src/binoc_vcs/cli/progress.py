"""A progress bar on a terminal's stderr, once the work has lasted long enough to want one."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from binoc_vcs.comparison.executor import Executor

_DELAY = 0.8
_REFRESH = 0.1


@contextmanager
def working(
    label: str, jobs: int | None = None, scheduler: str | None = None
) -> Iterator[Executor]:
    if not sys.stderr.isatty():
        yield Executor(jobs, scheduler)
        return
    state, finished = [0, 0], threading.Event()

    def advance(done: int, total: int) -> None:
        state[:] = done, total

    bar = threading.Thread(target=_draw, args=(label, state, finished), daemon=True)
    bar.start()
    try:
        yield Executor(jobs, scheduler, advance)
    finally:
        finished.set()
        bar.join()


def _draw(label: str, state: list[int], finished: threading.Event) -> None:
    if finished.wait(_DELAY):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = (label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=None)
        while not finished.wait(_REFRESH):
            done, total = state
            bar.update(task, completed=done, total=total if total > 1 else None)
