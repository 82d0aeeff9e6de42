"""Run tasks here, on local processes or on a Dask cluster. Results keep the order of the tasks."""

from __future__ import annotations

import os
import pickle
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, TypeVar

from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_WORTH_A_POOL = 3.0
"""Seconds that a pool must be expected to save, since its workers have to start."""
_OVERHEAD = 1.3
"""How much more work a pool does: it parses files again, and two workers may share a core."""
_TRIAL = 0.3
"""Seconds of work in this process before its pace is trusted."""
_ATTEMPTS = 3
"""A worker may be killed by chance, but not this often on the same batch."""
_BATCHES_PER_WORKER = 8
"""Enough that a slow batch leaves the other workers something to do."""
_MAX_BATCH = 100
"""Tasks. It bounds what a dead worker loses, and how long progress stands still."""
_CONNECT_SECONDS = 10
_DIED = "A worker died {} times on the same work, perhaps for lack of memory. Try --jobs 1."


@frozen
class Executor:
    jobs: int | None = 1
    """None means one process per core, once the work proves long enough."""
    scheduler: str | None = None
    progress: Callable[[int, int], None] = lambda done, total: None

    def __call__(
        self, function: Callable[[_Task], _Result], tasks: Sequence[_Task], /
    ) -> Iterator[_Result]:
        self.progress(0, len(tasks))
        with closing(self._results(function, tasks)) as results:
            for done, result in enumerate(results, 1):
                self.progress(done, len(tasks))
                yield result

    def _results(self, function: Callable[[Any], Any], tasks: Sequence[Any]) -> Any:
        if self.scheduler:
            yield from _on_cluster(self.scheduler, function, tasks)
            return
        jobs = self.jobs or _cores()
        start, done = time.monotonic(), 0
        while done < len(tasks):
            spent, left = time.monotonic() - start, len(tasks) - done
            saved = spent * left / max(1, done) * (1 - _OVERHEAD / min(jobs, left))
            pays = self.jobs or (spent > _TRIAL and saved > _WORTH_A_POOL)
            if jobs > 1 and left > 1 and pays:
                yield from _on_processes(min(jobs, left), function, tasks[done:])
                return
            yield function(tasks[done])
            done += 1


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(function: Callable[[Any], Any], tasks: Sequence[Any], workers: int) -> list[bytes]:
    """Tasks of one batch share what they have in common, such as an open archive."""
    size = min(_MAX_BATCH, 1 + len(tasks) // (_BATCHES_PER_WORKER * workers))
    return [pickle.dumps((function, tasks[n : n + size])) for n in range(0, len(tasks), size)]


def _run_batch(batch: bytes) -> list[Any]:
    function, tasks = pickle.loads(batch)
    return [function(task) for task in tasks]


def _start_worker(scratch: str) -> None:
    import signal
    import threading

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = scratch  # the parent removes it, however the worker ends
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()


def _end_with_parent(scratch: str) -> None:
    """A parent that is killed can neither stop its workers nor clear up, so they do it."""
    import multiprocessing
    import shutil

    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _on_processes(jobs: int, function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    batches, done, deaths = _batches(function, tasks, jobs), 0, 0
    with tempfile.TemporaryDirectory(prefix="binoc-", ignore_cleanup_errors=True) as scratch:
        while done < len(batches):
            spawn = multiprocessing.get_context("spawn")  # polars cannot survive a fork
            pool = ProcessPoolExecutor(jobs, spawn, _start_worker, (scratch,))
            try:
                for results in pool.map(_run_batch, batches[done:]):
                    done, deaths = done + 1, 0
                    yield from results
            except BrokenProcessPool as error:
                if (deaths := deaths + 1) == _ATTEMPTS:
                    raise BinocError(_DIED.format(deaths)) from error
            finally:
                for process in list(pool._processes.values()):  # no public way before Python 3.14
                    process.kill()
                pool.shutdown(cancel_futures=True)


def _on_cluster(
    address: str, function: Callable[[Any], Any], tasks: Sequence[Any]
) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise BinocError(
            "--scheduler needs the `dask` extra of binoc-vcs. Run `pip install distributed`."
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BinocError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client:
        batches = _batches(function, tasks, max(1, sum(client.nthreads().values())))
        try:
            for future in client.map(_run_batch, batches, pure=False):
                yield from future.result()
        except KilledWorker as error:
            raise BinocError(_DIED.format("several")) from error
