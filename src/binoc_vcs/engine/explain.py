"""Explain one correspondence: pick a writer, then compact its edits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from binoc_vcs.changeset.model import Claim, Diagnostic, Side
from binoc_vcs.changeset.tags import DAMAGE, UNAVAILABLE, UNREADABLE
from binoc_vcs.engine.pairing import Correspondence
from binoc_vcs.engine.run import RuleError, Run, checked, contained, could_not_read
from binoc_vcs.frozen import frozen
from binoc_vcs.sdk import words
from binoc_vcs.sdk.items import Item
from binoc_vcs.sdk.rules import LinkCompaction, RunCompaction, Writer
from binoc_vcs.sdk.sameness import scheme
from binoc_vcs.sdk.values import Edit, Explanation, Pair


@frozen
class Account:
    """An explanation and the rules that made it."""

    explanation: Explanation
    comparator: str | None = None
    transformed_by: tuple[str, ...] = ()


def cost(edits: Iterable[Edit]) -> int:
    """How many things the reader is told."""
    return sum(not edit.claimed for edit in edits)


def explain(run: Run, correspondence: Correspondence, given: Account | None = None) -> Account:
    """For a file of a set, the set's writer may have `given` the account already."""
    pair, failures = correspondence.pair, list(correspondence.failures)
    account = Account(Explanation("directory" if pair.node.item.kind == "folder" else "file"))
    if given:
        account = given
    elif not (pair.link and pair.link.identical):
        account = _write(run, pair, failures) or _unexplained(account.explanation, pair, failures)
    edits = account.explanation.edits
    for writer in run.rules.write:
        if writer.descriptor.additive and (more := _try(writer, run, pair, failures)):
            alarms = tuple(edit for edit in more.edits if edit.tags.intersection(DAMAGE))
            edits = (*alarms, *edits, *(edit for edit in more.edits if edit not in alarms))
    for rule in run.rules.compact:
        if len(edits) > 1 and isinstance(rule, LinkCompaction):
            try:
                with contained(rule.descriptor.name, "compact"):
                    shorter = tuple(checked(edit, Edit) for edit in rule.compact(edits) or edits)
            except RuleError as error:
                failures.append(error)
                continue
            if cost(shorter) < cost(edits):
                edits, account = shorter, touched(account, rule.descriptor.name)
    if pair.members is None:
        for node in pair.nodes:
            node.item.release()
    explanation = _with_failures(replace(account.explanation, edits=edits), failures)
    return replace(account, explanation=explanation)


def make_claims(run: Run, accounts: dict[str, Account]) -> tuple[list[Claim], list[Diagnostic]]:
    """Run the compactions that see every path, marking in `accounts` the edits they cover."""
    claims, errors = [], []
    for rule in run.rules.compact:
        if not isinstance(rule, RunCompaction):
            continue
        name = rule.descriptor.name
        try:
            with contained(name, "compact"):
                proposals = rule.claim({path: a.explanation for path, a in accounts.items()})
                for claim, covered in proposals or ():
                    after = {p: _claimed(accounts[p], edits, name) for p, edits in covered.items()}
                    if _total(after.values()) < _total(accounts[p] for p in after):
                        accounts.update(after)
                        claims.append(claim)
        except RuleError as error:
            errors.append(error.diagnostic)
    return claims, errors


def _with_failures(explanation: Explanation, failures: Sequence[RuleError]) -> Explanation:
    """Add the errors, the reason why each side was not read, and the tag of a damaged new side."""
    reasons = {f.side: f.reason for f in reversed(failures) if f.side and f.reason}
    return replace(
        explanation,
        diagnostics=(*_distinct(failures), *explanation.diagnostics),
        details={**explanation.details, **({"unread": reasons} if reasons else {})},
        tags=explanation.tags.union([UNREADABLE] if reasons.get("to") == "damaged" else []),
    )


def _distinct(failures: Sequence[RuleError]) -> list[Diagnostic]:
    """One diagnostic for each cause, though every writer that is tried meets it again."""
    by_cause: dict[str, dict[Side | None, RuleError]] = {}
    for failure in failures:
        if failure.side or failure.cause not in by_cause:
            by_cause.setdefault(failure.cause, {}).setdefault(failure.side, failure)
    found = []
    for cause, sides in by_cause.items():
        if "from" in sides and "to" in sides and (reason := sides["to"].reason):
            message = could_not_read("either version", reason, cause)
            found.append(replace(sides["to"].diagnostic, message=message))
        else:
            found += [failure.diagnostic for failure in sides.values()]
    return list(dict.fromkeys(found))


def _total(accounts: Iterable[Account]) -> int:
    """Naming a path costs as much as stating an edit."""
    costs = (cost(account.explanation.edits) for account in accounts)
    return sum(edits + bool(edits) for edits in costs)


def _claimed(account: Account, covered: Sequence[Edit], rule: str) -> Account:
    edits = tuple(
        replace(e, claimed=True) if e in covered else e for e in account.explanation.edits
    )
    return replace(touched(account, rule), explanation=replace(account.explanation, edits=edits))


def touched(account: Account, rule: str) -> Account:
    return replace(account, transformed_by=tuple(dict.fromkeys([*account.transformed_by, rule])))


def _write(run: Run, pair: Pair, failures: list[RuleError]) -> Account | None:
    for writer in run.rules.write:
        if any(failure.unavailable or failure.over_capacity for failure in failures):
            return None
        if not writer.descriptor.additive and (explanation := _try(writer, run, pair, failures)):
            return Account(explanation, writer.descriptor.name)
    return None


def _try(writer: Writer, run: Run, pair: Pair, failures: list[RuleError]) -> Explanation | None:
    try:
        with contained(writer.descriptor.name, "write", nodes=pair.nodes):
            if all(_parsed(run, pair, format, failures) for format in writer.descriptor.formats):
                found = writer.write(pair, run)
                return found and checked(found, Explanation)
    except RuleError as error:
        failures.append(error)
    return None


def _parsed(run: Run, pair: Pair, format: str, failures: list[RuleError]) -> bool:
    """Whether each side has a format. A fault of the old side does not hide one of the new."""
    parsed = True
    for node in pair.nodes:
        try:
            if not run.artifact(node, format):
                return False
        except RuleError as error:
            if error.unavailable:
                raise
            failures.append(error)
            parsed = False
    return parsed


def _unexplained(blank: Explanation, pair: Pair, failures: Sequence[RuleError]) -> Account:
    """State what is known of an item without reading it."""
    if pair.members is not None and not failures:
        return Account(blank)  # its children tell
    old, new = (node.item if node else None for node in (pair.left, pair.right))
    if old and new:
        differs = scheme(old) and scheme(old) == scheme(new)
        summary = "changed" if differs or not failures else "could not be compared"
    else:
        summary = "added" if new else "removed"
    extents = [_extent(item) for item in (old, new) if item]
    if all(extents):
        summary += f" ({' → '.join(dict.fromkeys(extents))})"
    unavailable = any(failure.unavailable for failure in failures)
    if unavailable:
        summary += "; content unavailable"
    edit = Edit("content.differs", summary, tags=frozenset([UNAVAILABLE] if unavailable else []))
    return Account(replace(blank, edits=(edit,)))


def _extent(item: Item) -> str:
    size = item.size()
    files = [] if item.file_count is None else [words.count(item.file_count, "file")]
    return ", ".join(files + ([] if size is None else [words.size(size)]))
