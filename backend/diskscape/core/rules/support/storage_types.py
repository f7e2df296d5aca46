"""Which storage types Microsoft supports for each database's data and log."""

from diskscape.core.model.areas import Area
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.scope import data_and_log

_ALWAYS = ("Premium_LRS", "PremiumV2_LRS", "UltraSSD_LRS")
_NEVER = ("Standard_LRS", "StandardSSD_ZRS", "Premium_ZRS")


def supports(inputs: RuleInput, area: Area, storage_type: str | None) -> bool | None:
    """None for a type that is not known."""
    name = (storage_type or "").lower()
    if name == "standardssd_lrs":
        return area.database not in ("hana", "oracle") and not inputs.is_production([area])
    return next((each in _ALWAYS for each in (*_ALWAYS, *_NEVER) if each.lower() == name), None)


def unsupported_areas(inputs: RuleInput, volume: Volume, disk: Disk) -> tuple[Area, ...]:
    return tuple(area for area in data_and_log(volume) if supports(inputs, area, disk.storage_type) is False)
