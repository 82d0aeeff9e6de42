"""One file per job. Workflows return values and never print."""

QUIET_HOOKS = "BINOC_VCS_RELEASING"
"""Set in the environment while a release commits, so that our own hooks stand back."""
