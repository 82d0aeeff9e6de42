"""Name records that were found in a file's text, and whose places in its table are not known."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from binoc_vcs.rules.table.aligning import aligned
from binoc_vcs.sdk import Context, Pair
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.tables.naming import RowNamer
from binoc_vcs.tables.read.cells import ListCells


def record_names(
    pair: Pair, old: Table, new: Table, records: Sequence[Sequence[str]], context: Context
) -> list[str]:
    """Each name once. A record with neither a key nor a label has none."""
    (rows, _), alignment = aligned(pair, old, new, context)
    key = [field.names[0] for field in alignment.key]
    namer = RowNamer(rows, key, settings_in(context.dataset(), pair.node).label)
    names = namer.names(np.arange(len(records)), ListCells.of(records))
    return list(dict.fromkeys(filter(None, (str(n) if n.key else n.label for n in names))))
