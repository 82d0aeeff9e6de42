"""Name the changes in how a file is written down."""

from collections.abc import Mapping

from binoc_vcs.sdk import Edit, words

_NAMES = {
    "line-ending": "line ends",
    "bom": "BOM",
    "sep-line": "sep= line",
    "final-newline": "final newline",
}
_MAX_TITLE_CHARS = 60
_TAGGED = ("encoding", "bom", "line-ending", "delimiter", "quoting")


def changes(
    old: Mapping[str, str], new: Mapping[str, str], *, data_changed: bool, shown: bool = False
) -> list[Edit]:
    """An edit for each aspect that changed. A title is data, so it is quoted only if `shown`."""
    edits = []
    for aspect, after in new.items():
        before = old.get(aspect, after)
        if before == after or not _is_news(aspect, {before, after}, data_changed):
            continue
        verb = f"form.{aspect.replace('-', '_')}"
        if aspect == "title-rows":
            edits.append(Edit(verb, _title(before, after, shown)))
        else:
            tags = words.tags(f"{aspect}-change") if aspect in _TAGGED else frozenset()
            params = {"from": before, "to": after}
            edits.append(Edit(verb, _phrase(aspect, before, after), params, tags))
    return edits


def only(edits: list[Edit], unchanged: str, unnamed: str = "saved differently") -> list[Edit]:
    """Add the edit that says `format-only`, for a pair whose content is known to be equal."""
    summary = unchanged if edits else f"{unnamed}; {unchanged}"
    return [*edits, Edit("form.only", summary, tags=words.tags("format-only"))]


def unseen(suspects: str) -> list[Edit]:
    """The edit of a file that holds more than is read of it, so not known to be `format-only`."""
    summary = f"the file changed, but no cell value did ({suspects} may have)"
    return [Edit("form.only", summary)]


def _is_news(aspect: str, both: set[str], data_changed: bool) -> bool:
    if aspect == "encoding":  # plain ASCII is already written in every 8-bit encoding
        return "ASCII" not in both or any(name.startswith(("UTF-16", "UTF-32")) for name in both)
    if aspect == "quoting":  # an edit alone can bring or take a few needless quotes
        return not data_changed or not ("some cells" in both or both == {"all cells", "all text"})
    return not data_changed or aspect not in ("final-newline", "blank-lines")


def _title(before: str, after: str, shown: bool) -> str:
    change = "changed" if before and after else "added" if after else "removed"
    focused = words.focus(before.replace("\n", " / "), after.replace("\n", " / "), _MAX_TITLE_CHARS)
    versions = " → ".join(map(words.quote, filter(None, focused)))
    return f"text above the header {change}" + (f" ({versions})" if shown else "")


def _phrase(aspect: str, before: str, after: str) -> str:
    name = _NAMES.get(aspect, aspect.replace("-", " "))
    if aspect == "blank-lines":
        more = int(after) - int(before)
        return f"{words.count(abs(more), 'blank line')} {'added' if more > 0 else 'removed'}"
    if {before, after} == {"present", "absent"}:
        return f"{name} {'added' if after == 'present' else 'removed'}"
    if aspect == "quoting":
        return f"quoting changed from '{before}' to '{after}'"
    return f"{name} changed from {before} to {after}"
