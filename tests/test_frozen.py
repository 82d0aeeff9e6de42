import pickle
from dataclasses import dataclass, field, replace

import pytest

from binoc_vcs.frozen import frozen


@frozen
class Quick:
    name: str
    sizes: tuple = ()
    note: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class Real:
    name: str
    sizes: tuple = ()
    note: str = field(default="", compare=False, repr=False)


@pytest.mark.parametrize("kind", [Quick, Real])
def test_it_behaves_as_a_frozen_dataclass_does(kind):
    ash = kind("ash", (1,), "tall")
    assert {ash, kind("ash", (1,)), pickle.loads(pickle.dumps(ash))} == {ash}
    assert ash not in (replace(ash, sizes=()), ("ash", (1,)), None)
    assert repr(ash) == f"{kind.__name__}(name='ash', sizes=(1,))"
