"""`git binoc rules` and `schema`."""

import json
from importlib.resources import files
from typing import Any

from binoc_vcs.comparison.arguments import config_here
from binoc_vcs.comparison.request import rules_of
from binoc_vcs.config import typed
from binoc_vcs.config.model import Config
from binoc_vcs.sdk import Descriptor
from binoc_vcs.sdk.rules import FAMILIES


def rules() -> tuple[str, dict[str, list[Descriptor]]]:
    """The installed packs, and each family's rules in the order that this folder's config gives."""
    pack = rules_of(config_here())
    families = {name: [rule.descriptor for rule in getattr(pack, name)] for name in FAMILIES}
    return pack.version, families


def schemas() -> dict[str, Any]:
    changeset = json.loads(files("binoc_vcs.changeset").joinpath("schema.json").read_bytes())
    config = {"$schema": changeset["$schema"], "title": "binoc-vcs config", **typed.schema(Config)}
    return {"changeset": changeset, "config": config}
