"""Counts and values as a reader wants them."""

import re
from collections.abc import Iterable
from os.path import commonprefix
from unicodedata import category, normalize

_NAMED = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}
_CONTEXT = 20
_DESCRIPTION = re.compile(
    r"\((?:null|the records|[\d,]+ (?:other )?(?:bytes?|numbers)|(?:empty )?geometry"
    r"|(?:[\d,]+ )?(?:point|line|polygon|part)s? (?:at|of|near) -?\d[\w ,.:;%+→-]*)\)"
)
# Besides markup, forges act on $math$.
_ACTIVE = re.compile(r"[\\`*[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\$(?=.*\$)")
_BLOCK_START = re.compile(r"^(\d*)([-+#>]|(?<=\d)[.)])(?=[ #>-]|$)|^()(>)")


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`count(1200, "row")` is "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def visible(text: str) -> str:
    """Spell out control and invisible characters, so that they can be seen and do no harm."""
    if text and all(category(c) == "Mn" for c in text):  # marks that have no letter to sit on
        return ascii(text)[1:-1]
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else _NAMED.get(c) or ascii(c)[1:-1] for c in text)


def markdown(text: str) -> str:
    """Escape text so that Markdown shows it as it is."""
    text = _ACTIVE.sub(r"\\\g<0>", visible(text))
    return _BLOCK_START.sub(
        lambda found: f"{found[1] or ''}\\{found[2] or found[4]}", text.lstrip(" ")
    )


def quote(text: str, limit: int = 80) -> str:
    return f"'{visible(clip(text, limit))}'"


def shown(text: str, limit: int = 80) -> str:
    """A value of an example, in quotes unless it only describes one: "(null)", "(2 bytes)"."""
    return text if _DESCRIPTION.fullmatch(text) else quote(text, limit) if text else "blank"


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def focus(before: str, after: str, limit: int) -> tuple[str, str]:
    """Shorten two versions of a value to the part where they start to differ.

    Versions that would look the same, as the two encodings of é do, are spelled out.
    """
    if before != after and normalize("NFC", before) == normalize("NFC", after):
        before, after = (t.encode("ascii", "backslashreplace").decode() for t in (before, after))
    start = len(commonprefix([before, after])) - min(_CONTEXT, limit // 3)
    if max(len(before), len(after)) > limit and start > 1:
        before, after = "…" + before[start:], "…" + after[start:]
    return clip(before, limit), clip(after, limit)


def focus_given(before: str | None, after: str | None, limit: int) -> tuple[str | None, str | None]:
    """As `focus`, where a version may be absent."""
    old, new = focus(before or "", after or "", limit)
    return None if before is None else old, None if after is None else new


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append, if one of the choices is near."""
    from difflib import get_close_matches

    return "".join(f" Did you mean '{near}'?" for near in get_close_matches(word, list(choices), 1))


def series(words: Iterable[str], limit: int = 6) -> str:
    """Join as "a, b and c", or as "a, b and 7 more" past the limit."""
    items = list(words)
    if len(items) > limit:
        items = [*items[: limit - 1], f"{len(items) - limit + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def size(octets: int) -> str:
    value = float(octets)
    for unit in ("kB", "MB", "GB", "TB"):
        if octets >= 1000 and (value := value / 1000) < 999.95:
            return f"{value:.1f} {unit}"
    return count(octets, "byte")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def clause(text: str) -> str:
    """A sentence as part of another. A first word in capitals stays as it is."""
    return text if text[:2].isupper() else text[:1].lower() + text[1:]


def tags(*names: str) -> frozenset[str]:
    """Tags of the standard vocabulary."""
    return frozenset(f"binoc.{name}" for name in names)
