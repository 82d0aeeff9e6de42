"""The stretch of history that `--since` and `--until` name.

git's own options of those names read `2024-01-01` as that day at the present time of day, and
any text that is no date as now. Here a date means all of its day, month or year.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from binoc_vcs.errors import BinocError
from binoc_vcs.frozen import frozen
from binoc_vcs.git import revisions
from binoc_vcs.git.repository import Repository, ask_git
from binoc_vcs.git.revisions import Commit

_CALENDAR = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")
_RELATIVE = re.compile(r"yesterday|\d+[ .](second|minute|hour|day|week|month|year)s?[ .]ago")
_SECOND = timedelta(seconds=1)


@frozen
class Period:
    """Both ends are included. An end without a time zone is read in that of each commit."""

    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def parse(cls, since: str | None, until: str | None) -> Period:
        first = None if since is None else _span("--since", since)[0]
        last = None if until is None else _span("--until", until)[1]
        if first and last and _in_zone_of(first, last) > _in_zone_of(last, first):
            raise BinocError(f"--since {since} is later than --until {until}. Swap them.")
        return cls(first, last)

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def includes(self, commit: Commit) -> bool:
        return not (self._starts_after(commit) or self._ends_before(commit))

    def commits(self, repository: Repository, selection: Sequence[str]) -> list[Commit]:
        """The period's commits along the first parents of a `revisions.selection`, newest first.

        They follow each other without a gap even if their dates are out of order, so together
        they make the period's net change.
        """
        return self.split(repository, selection)[0]

    def split(
        self, repository: Repository, selection: Sequence[str]
    ) -> tuple[list[Commit], list[Commit]]:
        """The period's `commits`, and those before them."""
        line = revisions.log(repository, "--first-parent", *selection)
        line = line[next((n for n, c in enumerate(line) if not self._ends_before(c)), len(line)) :]
        start = next((n for n, c in enumerate(line) if self._starts_after(c)), len(line))
        return line[:start], line[start:]

    def _starts_after(self, commit: Commit) -> bool:
        return bool(self.since and _in_zone_of(self.since, commit.time) > commit.time)

    def _ends_before(self, commit: Commit) -> bool:
        return bool(self.until and _in_zone_of(self.until, commit.time) < commit.time)


ALL_TIME = Period()


def _in_zone_of(moment: datetime, other: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=other.tzinfo)


def _span(option: str, text: str) -> tuple[datetime, datetime]:
    """The first and the last second of what a user wrote."""
    text = text.strip()
    try:
        if found := _CALENDAR.fullmatch(text):
            return _calendar_span(*(int(part) for part in found.groups() if part))
        if text == "now":
            moment = datetime.now(UTC)
        elif _RELATIVE.fullmatch(text):
            seconds = ask_git("-c", f"a.date={text}", "config", "--type=expiry-date", "a.date")
            moment = datetime.fromtimestamp(int(seconds or ""), UTC)
        else:
            moment = datetime.fromisoformat(text)
    except (ValueError, OverflowError):
        raise BinocError(
            f"{option} '{text}' is not a date. Write 2024, 2024-03, 2024-03-15, "
            "2024-03-15T09:30 or '2 weeks ago'."
        ) from None
    return moment, moment


def _calendar_span(
    year: int, month: int | None = None, day: int | None = None
) -> tuple[datetime, datetime]:
    if month is None:
        first, after = datetime(year, 1, 1), datetime(year + 1, 1, 1)
    elif day is None:
        first, after = datetime(year, month, 1), datetime(year + month // 12, month % 12 + 1, 1)
    else:
        first = datetime(year, month, day)
        after = first + timedelta(days=1)
    return first, after - _SECOND
