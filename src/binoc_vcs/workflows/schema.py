"""`git binoc schema`."""

from typing import Any

from binoc_vcs.config.model import Config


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
