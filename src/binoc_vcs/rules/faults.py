"""Tell a library's complaint about a file from a failure of the machine."""

from binoc_vcs.errors import stops_the_run
from binoc_vcs.sdk import UnavailableError, UnreadableError


def is_about_content(error: Exception) -> bool:
    """Whether an error may stem from the bytes that were read, and has not been explained yet.

    Libraries raise all kinds on bad input, even an `OSError`, but then one without a number.
    """
    of_the_machine = stops_the_run(error) or (isinstance(error, OSError) and error.errno)
    return not (of_the_machine or isinstance(error, UnreadableError | UnavailableError))
