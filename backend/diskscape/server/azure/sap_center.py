"""Reads which VMs Azure Center for SAP solutions knows: one listing of its systems, and three for each of them."""

from collections.abc import Iterator
from dataclasses import replace

from azure.core.exceptions import AzureError

from diskscape.core.assemble.signs import database_named, environment_named, sids_in
from diskscape.core.model.signs import Placing
from diskscape.core.sources.parsing import Json, as_text, child
from diskscape.server.azure import failures
from diskscape.server.azure.client import ArmClient
from diskscape.server.azure.rights import SAP_TIERS


class SapCenter:
    def __init__(self, client: ArmClient) -> None:
        self._client = client
        self.placings: dict[str, Placing] = {}
        """By the VM's resource id."""
        self.error: Exception | None = None
        """With one, VMs and SIDs may be missing."""

    def read(self) -> None:
        try:
            for system in self._client.sap_systems():
                for vm, placing in self._of_system(system):
                    self.placings[vm] = _joined(self.placings.get(vm), placing)
        except (AzureError, ValueError, LookupError, TypeError, AttributeError) as error:
            self.error = None if failures.is_unregistered(error) else error

    def _of_system(self, system: Json) -> Iterator[tuple[str, Placing]]:
        """A database goes by its system's SID, since many systems give theirs the same one."""
        environment = environment_named(as_text(child(system, "properties").get("environment")) or "")
        placing = Placing(sids=sids_in(as_text(system.get("name")) or ""), tier="application", environment=environment)
        for tier in SAP_TIERS:
            for instance in self._instances(system["id"], tier):
                properties, own = child(instance, "properties"), placing
                if tier == "database":
                    database = database_named(as_text(properties.get("databaseType")) or "")
                    own = replace(placing, tier="database", database=database)
                ids = (as_text(each.get("virtualMachineId")) for each in properties.get("vmDetails") or ())
                yield from ((vm.lower(), own) for vm in ids if vm)

    def _instances(self, system_id: str, tier: str) -> list[Json]:
        """One system that is just being deleted does not cost the others. A missing right would be missing for all."""
        try:
            return self._client.sap_instances(system_id, tier)
        except AzureError as error:
            if failures.is_refusal(error) or not failures.concerns_one_resource(error):
                raise
            self.error = error
            return []


def _joined(earlier: Placing | None, placing: Placing) -> Placing:
    """A VM may carry several instances, of several systems."""
    if earlier is None:
        return placing
    both = (earlier, placing)
    return Placing(
        sids=tuple(sorted({*earlier.sids, *placing.sids})),
        tier="database" if any(each.tier == "database" for each in both) else "application",
        database=earlier.database or placing.database,
        environment="production" if placing.environment == "production" else earlier.environment,
    )
