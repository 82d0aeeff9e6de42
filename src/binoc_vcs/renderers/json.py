"""One changeset as an object; a sequence or a changelog as an array."""

import json

from binoc_vcs.changeset import wire
from binoc_vcs.sdk import Report


def render(report: Report) -> str:
    every = [wire.dump(section.labelled()) for section in report.sections]
    single = len(every) == 1 and not report.changelog
    return json.dumps(every[0] if single else every, indent=2, ensure_ascii=False) + "\n"
