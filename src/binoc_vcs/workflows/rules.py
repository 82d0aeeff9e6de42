"""`git binoc rules`."""

from binoc_vcs.comparison.arguments import config_here
from binoc_vcs.comparison.request import rules_of
from binoc_vcs.sdk import Descriptor
from binoc_vcs.sdk.rules import FAMILIES


def rules() -> tuple[str, dict[str, list[Descriptor]]]:
    """The installed packs, and each family's rules in the order that this folder's config gives."""
    pack = rules_of(config_here())
    families = {name: [rule.descriptor for rule in getattr(pack, name)] for name in FAMILIES}
    return pack.version, families
