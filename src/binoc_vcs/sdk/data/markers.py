"""The lines that a merge leaves around a conflict."""

import re

CONFLICT = re.compile(r"^(?:(?:<{7}|>{7})\r?$|(?:<{7,}|>{7,}) \S)", re.MULTILINE)
"""The first or the last. A run of more than seven is a mere ornament, unless it has a label."""
DIVIDER = "======="
