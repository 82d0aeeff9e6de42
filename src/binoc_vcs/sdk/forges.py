"""Keep GitHub and its like from acting on text that came from the data."""

import re

ZERO_WIDTH_SPACE = "\u200b"
_TRIGGER = re.compile(
    r"""
    @(?=[\w\\])             # a mention, or a mail address
    | [#!](?=\d)            # an issue or a merge request, which `fixes` would close
    | gh-(?=\d)           # the same
    | :(?=//) | www(?=\.)   # a link, perhaps to an issue
    """,
    re.VERBOSE | re.IGNORECASE,
)


def inert(text: str, gap: str = ZERO_WIDTH_SPACE) -> str:
    """Text that reads the same, but mentions nobody, links nothing and closes nothing.

    Forges have no escape for these, so an invisible `gap` goes into each.
    """
    return _TRIGGER.sub(lambda found: found[0] + gap, text)
