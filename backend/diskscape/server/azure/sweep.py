"""Reads a whole subscription through its listings, or a single VM."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta

from azure.core.exceptions import AzureError, ResourceNotFoundError
from sqlalchemy import update

from diskscape.core.model.azure import AzureVm, SizeLimits
from diskscape.core.sources.parsing import Json, Unreadable, as_text
from diskscape.server.azure import convert, failures
from diskscape.server.azure.client import ArmClient
from diskscape.server.azure.facts import Observation
from diskscape.server.azure.sap_center import SapCenter
from diskscape.server.azure.share_listings import ShareLister
from diskscape.server.azure.share_services import SERVICES, Listing
from diskscape.server.db.azure import RegionSizes, Subscription, SweepStep
from diskscape.server.db.engine import replace_rows
from diskscape.server.db.owed import LEASE
from diskscape.server.runtime import Runtime

SIZES_LIFETIME = timedelta(days=1)
_STATUSES = "Microsoft.Compute/virtualMachines/instanceView/read"
_NICS, _SIZES = "Microsoft.Network/networkInterfaces/read", "Microsoft.Compute/skus/read"
_SAP_SYSTEMS = "The systems in Azure Center for SAP solutions"
# Sweeps that run side by side wait for one listing, but not until their lease is in danger.
_sizes_turn = threading.Lock()
_LONGEST_WAIT_FOR_SIZES = LEASE.total_seconds() / 3


class Sweep:
    """VMs and disks decide verdicts, so without either it fails whole. The other listings only warn."""

    def __init__(self, runtime: Runtime, client: ArmClient) -> None:
        self._runtime, self._client = runtime, client
        self._sizes: dict[str, Json] = {}
        self.warnings: list[str] = []
        self.unattached_disks: list[Json] = []
        self.throttled_for: timedelta | None = None

    def subscription(self) -> list[Observation]:
        self._begin("vms")
        bodies = self._client.vms()
        self._begin("disks")
        disks = convert.by_id(self._client.disks())
        self.unattached_disks = convert.unattached_disks(disks)
        self._begin("network")
        statuses = convert.by_id(self._optional("Power states", _STATUSES, self._client.vm_statuses) or ())
        nics = convert.by_id(self._optional("Network interfaces", _NICS, self._client.nics) or ())
        observations = []
        for body in bodies:
            try:
                vm = self._complete(convert.read_vm(body), disks)
            except Unreadable as error:
                self.warnings.append(f"The VM {as_text(body.get('name'))} was skipped: {error}.")
                continue
            known = (
                convert.nic(nic.resource_id, nics[nic.resource_id]) if nic.resource_id in nics else nic
                for nic in vm.nics
            )
            power_state = convert.power_state(statuses.get(vm.resource_id or "", {}))
            observations.append(Observation(replace(vm, nics=tuple(known)), power_state))
        return observations

    def shares(self) -> dict[str, Listing]:
        """By service. One that Azure's pause kept from being asked is left out."""
        self._begin("shares")
        listings = {}
        for key, service in SERVICES.items():
            if not self._is_paused(service.name):
                lister = ShareLister(self._client, key)
                listing = listings[key] = lister.read()
                if lister.error and listing.outcome != "unregistered":
                    self._warn(service.name, ", ".join(service.actions), lister.error)
        return listings

    def sap_center(self) -> SapCenter | None:
        """None if Azure's pause kept it from being asked."""
        if self._is_paused(_SAP_SYSTEMS):
            return None
        self._begin("sap-center")
        (center := SapCenter(self._client)).read()
        if center.error and not failures.is_refusal(center.error):
            self._warn(_SAP_SYSTEMS, "", center.error)
        return center

    def single_vm(self, resource_id: str) -> Observation:
        body = self._client.vm(*_group_and_name(resource_id))
        vm = convert.read_vm(body)
        disks = {}
        for disk in filter(None, [vm.os_disk, *(vm.data_disks or ())]):
            if disk.resource_id:
                with suppress(ResourceNotFoundError):
                    disks[disk.resource_id] = self._client.disk(*_group_and_name(disk.resource_id))
        return Observation(self._complete(vm, disks), convert.power_state(body))

    def _begin(self, step: SweepStep) -> None:
        with self._runtime.transaction() as db:
            db.execute(update(Subscription).filter_by(id=self._client.subscription_id).values(step=step))

    def _complete(self, vm: AzureVm, disks: dict[str, Json]) -> AzureVm:
        if not vm.resource_id:
            raise Unreadable("it has no resource id")
        limits = self._region_sizes(vm.location).get((vm.size or "").lower()) if vm.location else None
        return replace(convert.with_disks(vm, disks), limits=SizeLimits(**limits) if limits else None)

    def _region_sizes(self, location: str) -> Json:
        """One listing a day for each region, shared by all subscriptions."""
        if location not in self._sizes:
            is_my_turn = _sizes_turn.acquire(timeout=_LONGEST_WAIT_FOR_SIZES)
            try:
                self._sizes[location] = self._stored_or_listed_sizes(location)
            finally:
                if is_my_turn:
                    _sizes_turn.release()
        return self._sizes[location]

    def _stored_or_listed_sizes(self, location: str) -> Json:
        now = self._runtime.now()
        with self._runtime.reading() as db:
            stored = db.get(RegionSizes, location)
        if stored and now - stored.read_at < SIZES_LIFETIME:
            return stored.limits
        if not (skus := self._optional(f"VM size limits of {location}", _SIZES, lambda: self._client.sizes(location))):
            return stored.limits if stored else {}
        sizes = {name: asdict(limits) for name, limits in convert.size_limits(skus).items()}
        with self._runtime.transaction() as db:
            replace_rows(db, RegionSizes, {"location": location, "read_at": now, "limits": sizes})
        return sizes

    def _optional(self, what: str, actions: str, listing: Callable[[], list[Json]]) -> list[Json] | None:
        if self._is_paused(what):
            return None
        try:
            return listing()
        except (AzureError, ValueError, LookupError) as error:
            self._warn(what, actions, error)
            return None

    def _is_paused(self, what: str) -> bool:
        if self.throttled_for:
            self.warnings.append(f"{what} were not read, because Azure asked for a pause.")
        return bool(self.throttled_for)

    def _warn(self, what: str, actions: str, error: Exception) -> None:
        needs = f"That needs {actions}. " if failures.is_refusal(error) else ""
        self.throttled_for = failures.retry_after(error, self._runtime.now())
        self.warnings.append(f"{what} could not be read. {needs}{failures.explain(error)}")


def _group_and_name(resource_id: str) -> tuple[str, str]:
    parts = resource_id.split("/")
    return parts[4], parts[-1]
