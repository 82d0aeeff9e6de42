"""The rules of a run, in dispatch order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from binoc_vcs import helpers
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk.rules import FAMILIES, Pack, Rule, lint
from binoc_vcs.sdk.words import did_you_mean

_STANDARD = "binoc"
# In these families the first rule to answer wins, and the standard pack ends with catch-alls.
_PLUGINS_FIRST = ("expand", "parse", "write")


@cache
def installed() -> tuple[Pack, ...]:
    packs = []
    for _, entry in sorted(helpers.group("packs").items()):
        try:
            pack = entry.load()
            faults = lint(pack)
        except Exception as error:
            faults = [f"{type(error).__name__}: {error}"]
        if faults:
            raise BinocError(
                f"The rule pack '{entry.name}' ({entry.value}) is broken: {'; '.join(faults)}. "
                "Upgrade or uninstall it."
            )
        packs.append(pack)
    return tuple(packs)


def arrange(
    packs: Sequence[Pack], order: Mapping[str, Sequence[str]], disable: Sequence[str] = ()
) -> Pack:
    """Merge packs into one. Rules named in `order` come first; the rest keep their places."""
    merged = Pack(name="", version=", ".join(f"{pack.name} {pack.version}" for pack in packs))
    every: list[str] = []
    for family in FAMILIES:
        plugins_first = family in _PLUGINS_FIRST
        ranked = sorted(packs, key=lambda pack: (pack.name == _STANDARD) == plugins_first)
        rules = {rule.descriptor.name: rule for pack in ranked for rule in getattr(pack, family)}
        _require(order.get(family, ()), list(rules), f"rules.{family}")
        names = dict.fromkeys([*order.get(family, ()), *rules])
        kept = tuple(rules[name] for name in names if name not in disable)
        merged = replace(merged, **{family: kept})  # type: ignore[arg-type]
        every += rules
    _require(disable, every, "rules.disable")
    return merged


def by_name(pack: Pack) -> dict[str, Rule]:
    return {rule.descriptor.name: rule for family in FAMILIES for rule in getattr(pack, family)}


def _require(names: Sequence[str], known: Sequence[str], setting: str) -> None:
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known)
            raise BinocError(
                f"{setting} in the config names '{name}', which is not a rule.{hint} "
                "`git binoc rules` lists the rules."
            )
