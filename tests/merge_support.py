"""Merge three texts in this process, as the command does."""

from functools import partial

from binoc_vcs.config import load
from binoc_vcs.integrations import merge_driver
from binoc_vcs.sdk.data.merging import Markers, MergeRequest

BY_ID = "dataset: {tables: {defaults: {row_identity: {columns: [id]}}}}"
LINE_MERGE = "left to git's line merge"


def request(base, ours, theirs, path="t.csv", config="{}", style="merge"):
    settings, markers = load.parse(config.encode(), "config"), Markers(style=style)
    return MergeRequest(
        path=path,
        versions=[v if isinstance(v, bytes) else v.encode() for v in (base, ours, theirs)],
        dataset=settings.dataset,
        markers=markers,
        shows_values=settings.history.values != "never",
        merge_lines=partial(merge_driver.by_lines, markers),
    )


def merge(*versions, **options):
    return merge_driver.merged(request(*versions, **options))


def clean(*versions, **options):
    """The text of a merge by rows that must be clean."""
    merged = merge(*versions, **options)
    assert merged.clean, (merged.messages, merged.data)
    assert LINE_MERGE not in merged.messages[0]
    return merged.data if isinstance(versions[1], bytes) else merged.data.decode()


def conflicted(*versions, **options):
    """The text and the messages of a merge by rows that must not be clean."""
    merged = merge(*versions, **options)
    assert not merged.clean, (merged.messages, merged.data)
    assert LINE_MERGE not in merged.messages[0]
    return merged.data.decode(errors="replace"), [m for m in merged.messages if "inferred" not in m]


def refused(*versions, **options):
    """The reason for which a merge must be left to git, whose result it must then have."""
    asked = request(*versions, **options)
    merged, lines = merge_driver.merged(asked), asked.merge_lines(asked.versions)
    assert merged.messages[0].startswith(LINE_MERGE), (merged.messages, merged.data)
    assert (merged.data, merged.clean) == (lines.data, lines.clean)
    return merged.messages[0].removeprefix(f"{LINE_MERGE}, as ")


def marked(ours, theirs):
    return f"<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n"
