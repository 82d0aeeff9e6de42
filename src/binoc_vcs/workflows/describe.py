"""`git binoc rules` and `schema`."""

from typing import Any

from binoc_vcs.comparison.arguments import config_here
from binoc_vcs.comparison.request import rules_of
from binoc_vcs.config.model import Config
from binoc_vcs.sdk import Descriptor
from binoc_vcs.sdk.rules import FAMILIES


def rules() -> tuple[str, dict[str, list[Descriptor]]]:
    """The installed packs, and each family's rules in the order that this folder's config gives."""
    pack = rules_of(config_here())
    families = {name: [rule.descriptor for rule in getattr(pack, name)] for name in FAMILIES}
    return pack.version, families


def schemas() -> dict[str, Any]:
    """The JSON Schemas, generated from what validates changesets and configs."""
    from pydantic.json_schema import GenerateJsonSchema

    from binoc_vcs.changeset.schema import CHANGESET
    from binoc_vcs.config.schema import schema

    class Generator(GenerateJsonSchema):
        def field_title_should_be_set(self, schema: Any) -> bool:
            return False  # a title would only repeat the key

    return {
        name: {"$schema": Generator.schema_dialect, "title": f"binoc-vcs {name}"}
        | Generator().generate(validated)
        for name, validated in (("changeset", CHANGESET), ("config", schema(Config)))
    }
