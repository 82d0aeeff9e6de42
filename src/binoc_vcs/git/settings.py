"""git settings for one call, which also reach the hooks and programs that it starts."""

import os
from collections.abc import Iterable


def as_environment(settings: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Variables that add keys and values to those which the environment gives git already."""
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables: dict[str, str] = {}
    for key, value in settings:
        variables |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
        count += 1
    return variables | {"GIT_CONFIG_COUNT": str(count)}
