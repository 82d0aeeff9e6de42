"""Use a second core for work that frees the GIL, such as sorting, parsing and hashing."""

from collections.abc import Callable
from threading import Thread
from typing import TypeVar

_A = TypeVar("_A")
_B = TypeVar("_B")


def at_once(first: Callable[[], _A], second: Callable[[], _B]) -> tuple[_A, _B]:
    """Neither an error in `first` nor Ctrl-C waits for `second`, as they would in an executor."""
    results: list[_B] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(second())
        except BaseException as error:
            errors.append(error)

    thread = Thread(target=run, daemon=True)
    thread.start()
    result = first()
    thread.join()
    if errors:
        raise errors[0]
    return result, results[0]
