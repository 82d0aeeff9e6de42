"""The one identity policy, for files and rows alike.

A key pairs one member with one member. A member whose key is blank, or is repeated while the
other side has it too, is never paired by a guess.
"""

from dataclasses import dataclass
from typing import Literal

from binoc_vcs.changeset.model import Diagnostic
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk import words

Policy = Literal["diagnostic", "error", "ignore"]


@dataclass(frozen=True, kw_only=True)
class IdentityPolicy:
    cardinality: Literal["one-to-one"] = "one-to-one"
    on_null_key: Policy = "diagnostic"
    on_duplicate_key: Policy = "diagnostic"


@dataclass(frozen=True)
class Census:
    """How a key fares over all members of the old and the new side."""

    blank: tuple[int, int]
    """Members with a blank key."""
    repeated: tuple[int, int]
    """Keys that more than one member has."""
    ambiguous: bool
    """Whether a repeated key is on both sides."""
    example: str = ""
    """One repeated key, if values may be shown."""


def judge(
    census: Census,
    policy: IdentityPolicy,
    *,
    member: Literal["row", "file"],
    key: str,
    where: str,
    new_side_only: bool,
) -> tuple[frozenset[str], list[Diagnostic]]:
    """The tags and warnings that a census earns. Raises under an `error` policy."""
    tags: set[str] = set()
    diagnostics = []
    unclear = "row-identity-ambiguous" if member == "row" else "file-correspondence-ambiguous"
    example = f" (such as {census.example})" if census.example else ""
    for fault, counts, choice in (
        ("null", census.blank, policy.on_null_key),
        ("duplicate", census.repeated, policy.on_duplicate_key),
    ):
        if not any(counts[new_side_only:]) or choice == "ignore":
            continue
        number = counts[1] or counts[0]
        finding = (
            f"is blank in {words.count(number, member)}"
            if fault == "null"
            else f"has {words.count(number, 'repeated value')}{example}"
        )
        message = f"{key} {finding} in the {'new' if counts[1] else 'old'} version"
        if choice == "error":
            raise IdentityError(
                f"{where}: {message}. Repair the data, choose another key, "
                f"or set on_{fault}_key to 'diagnostic'."
            )
        tags |= words.tags("identity-diagnostic", f"{fault}-key")
        if fault == "duplicate" and census.ambiguous:
            tags |= words.tags("ambiguous-key", unclear)
        consequence = f"; {member}s that it cannot tell apart are listed as added or removed"
        diagnostics.append(
            Diagnostic("warning", f"binoc.{fault}_key", words.sentence(message) + consequence)
        )
    return frozenset(tags), diagnostics


class IdentityError(BinocError):
    """A key broke a policy that is set to `error`."""
