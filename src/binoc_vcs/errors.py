"""The one expected failure, and the failures that end a run."""

import errno


class BinocError(Exception):
    """Bad input, bad config or a refused request. The message names the cause and the remedy."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def stops_the_run(error: BaseException) -> bool:
    """Any other failure spoils only the item that was being read."""
    return isinstance(error, BinocError | MemoryError) or is_disk_full(error)
