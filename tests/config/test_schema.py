"""The types that a config key may have, tried on dataclasses of this file."""

from dataclasses import dataclass, field

import pytest

from binoc_vcs.config.schema import validate
from binoc_vcs.config.syntax import MistakeError, read_toml, read_yaml


@dataclass(frozen=True)
class Length:
    metres: int

    @classmethod
    def from_text(cls, text):
        if not text.removesuffix("m").isdigit():
            raise ValueError("a length, such as 5m")
        return cls(int(text.removesuffix("m")))


@dataclass(frozen=True)
class Settings:
    ratio: float | None = None
    count: int = 0
    flag: bool | None = None
    length: Length | None = None
    names: dict[str, tuple[str, ...]] = field(default_factory=dict)


def read(text, reader=read_yaml):
    return validate(Settings, reader(text, "c")[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ratio: 1e-6", Settings(ratio=0.000001)),
        ("ratio: 2", Settings(ratio=2.0)),
        ("{count: 0x10, flag: no, ratio: }", Settings(count=16, flag=False)),
        ("length: 5m", Settings(length=Length(5))),
        ("length: 5", Settings(length=Length(5))),
        ("names: {007: no, b: [1.10]}", Settings(names={"007": ("no",), "b": ("1.10",)})),
    ],
)
def test_values(text, expected):
    assert read(text) == expected


def test_toml_gives_the_same():
    assert read("ratio = 1e-6\nlength = 5", read_toml) == Settings(0.000001, length=Length(5))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        *((f"ratio: {bad}", "ratio must be a number, 0 or more.") for bad in ("-1", "yes", "nan")),
        ("count: 1.5", "count must be a whole number, 0 or more."),
        ("flag: 1", "flag must be true or false."),
        ("length: far", "length must be a length, such as 5m."),
        ("names: [a]", "names must be a mapping of keys to values."),
        ("names: {a: [b, [c]]}", "names.a.1 must be text."),
        ("{count: x, ration: }", "unknown key 'ration' in the config. Did you mean 'ratio'?"),
    ],
)
def test_mistakes(text, said):
    with pytest.raises(MistakeError) as raised:
        read(text)
    assert str(raised.value) == said
