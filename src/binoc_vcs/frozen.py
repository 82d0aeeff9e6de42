"""A frozen dataclass that is quick to define, for the classes that are not public.

`dataclass(frozen=True)` compiles six methods for each class, which took a quarter of the time to
compare a small table. This compiles `__init__` alone and shares the rest. It is mypy that refuses
an assignment to a field, so public classes use the real thing.
"""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[_T]) -> type[_T]:
    """Make a dataclass whose instances are equal, and hash alike, if their fields do."""
    made: Any = dataclass(repr=False, eq=False)(cls)
    compared = attrgetter("__class__", *(each.name for each in fields(made) if each.compare))

    def equals(self: _T, other: object) -> bool:
        return type(self) is type(other) and compared(self) == compared(other)

    made.__eq__, made.__repr__ = equals, _represent
    made.__hash__ = lambda self: hash(compared(self))
    return cls


def _represent(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"
