"""The periods of pandas, which are stored as counts of years, months or days since 1970."""

from __future__ import annotations

from collections.abc import Callable

import pyarrow as pa

from binoc_vcs.rules.parse import times
from binoc_vcs.rules.parse.arrow import schema

_FIRST_YEAR = 1970
_SPELLINGS: dict[str, Callable[[int], str]] = {
    "A-DEC": lambda n: str(_FIRST_YEAR + n),
    "Y-DEC": lambda n: str(_FIRST_YEAR + n),
    "Q-DEC": lambda n: f"{_FIRST_YEAR + n // 4}Q{n % 4 + 1}",
    "M": lambda n: f"{_FIRST_YEAR + n // 12}-{n % 12 + 1:02}",
    "D": times.day,
}


def speller(field: pa.Field) -> Callable[[int], str] | None:
    """How to spell a column of periods. Those of other frequencies stay the numbers they are."""
    if schema.column_type(field) != "pandas.period(Int64)":
        return None
    described = schema.about_column(field).get("extension")
    return _SPELLINGS.get(str(described.get("freq"))) if isinstance(described, dict) else None
