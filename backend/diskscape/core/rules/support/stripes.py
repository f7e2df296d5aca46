"""The stripe sizes that suit each database, on which the rule and the fixes must agree."""

from typing import Literal

from diskscape.core.model.areas import Area, Database, Role
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput


def _kib(key: str, default: int, meaning: str, stricter: Literal["higher", "lower"] = "lower") -> Setting:
    return Setting("stripe-size", key, default, meaning, stricter, least=4, most=65536)


ASE_DATA_MIN = _kib("ase_data_min_kib", 64, "Smallest stripe of ASE data", "higher")
ASE_DATA_MAX = _kib("ase_data_max_kib", 128, "Largest stripe of ASE data")
ASE_LOG_MAX = _kib("ase_log_max_kib", 64, "Largest stripe of an ASE log")
ASE_LOG_ADVISED = _kib("ase_log_advised_kib", 32, "A larger stripe of an ASE log gives an info finding")
EXACT: dict[tuple[Database | None, Role], Setting] = {
    ("hana", "data"): _kib("hana_data_kib", 256, "Stripe of HANA data"),
    ("hana", "log"): _kib("hana_log_kib", 64, "Stripe of a HANA log"),
    ("db2", "data"): _kib("db2_data_kib", 256, "Stripe of Db2 data"),
    ("db2", "log"): _kib("db2_log_kib", 64, "Stripe of a Db2 log"),
}


def advised_stripe_kib(inputs: RuleInput, area: Area) -> float:
    if area.database == "ase":
        limits = (ASE_LOG_MAX, ASE_LOG_ADVISED) if area.role == "log" else (ASE_DATA_MAX,)
        return min(inputs.setting(limit, [area]) for limit in limits)
    if setting := EXACT.get((area.database, area.role)):
        return inputs.setting(setting, [area])
    # As Microsoft's deployment framework lays out Oracle.
    return 128 if area.role == "log" else 256
