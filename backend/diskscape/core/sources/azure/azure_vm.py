"""A VM as Azure describes it: the instance metadata document, ARM's body, or `az vm show`."""

import re
from dataclasses import replace

from diskscape.core.model.azure import CACHE_SETTINGS, NEVER_CACHED, PREMIUM_V1, AzureDisk, AzureVm, Nic, Tags
from diskscape.core.sources.parsing import Json, Unreadable, as_flag, as_int, as_text, child, load_object, objects

_MOST_DATA_DISKS = 256
_LONGEST_NAME = 255
_VM_ID = re.compile(
    r"/subscriptions/([^/]{1,64})/resourcegroups/([^/]{1,90})/providers/[^/]{1,64}/(?:[^/]{1,80}/){1,3}([^/]{1,80})",
    re.IGNORECASE,
)


def parse_imds(text: str) -> AzureVm:
    document = load_object(text)
    # The service answers with any branch of the document, by the path that was asked for.
    compute = {"storageprofile": document} if "datadisks" in document else child(document, "compute") or document
    if not compute.keys() & {"vmid", "resourceid", "storageprofile"}:
        raise Unreadable("it is not an instance metadata document")
    resource_mib = as_int(child(compute, "storageprofile", "resourcedisk").get("size"))
    return replace(
        _vm(compute, compute.get("resourceid"), compute.get("resourcegroupname")),
        size=_name(compute.get("vmsize")),
        has_resource_disk=None if resource_mib is None else resource_mib > 0,
    )


def parse_azure_vm(text: str) -> AzureVm:
    document = load_object(text)
    # `az vm show` lifts ARM's properties to the top level.
    body = {**document, **child(document, "properties")}
    if not child(body, "storageprofile") and not child(body, "hardwareprofile"):
        raise Unreadable("it is not the description of a VM: storageProfile is missing")
    network = child(body, "networkprofile")
    nics = objects(network, "networkinterfaces") if network.get("networkinterfaces") else []
    return replace(
        _vm(body, body.get("id"), body.get("resourcegroup")),
        size=_name(child(body, "hardwareprofile").get("vmsize")),
        nics=tuple(Nic(nic_id) for nic in nics if (nic_id := _lower(nic.get("id")))),
        tags=read_tags(body),
        computer_name=_name(child(body, "osprofile").get("computername")),
        controller=_lower(child(body, "storageprofile").get("diskcontrollertype")),
        has_sql_image=_lower(child(body, "storageprofile", "imagereference").get("publisher")) == "microsoftsqlserver",
    )


def read_tags(resource: Json) -> Tags:
    """Azure ignores the case of a tag's name."""
    return tuple(sorted((_lower(name) or "", _name(value) or "") for name, value in child(resource, "tags").items()))


def shares_no_disk(one: AzureVm, other: AzureVm) -> bool:
    """It tells two VMs apart where --query left out their ids."""
    ours, theirs = (
        {disk.resource_id for disk in (vm.os_disk, *(vm.data_disks or ())) if disk and disk.resource_id}
        for vm in (one, other)
    )
    return bool(ours and other.data_disks and theirs and not ours & theirs)


def completed(part: AzureVm, metadata: AzureVm) -> AzureVm:
    """What `az vm show --query` leaves out is taken from the VM's metadata."""
    known = metadata.disks_by_lun
    disks = tuple(
        replace(known[disk.lun], caching=disk.caching or known[disk.lun].caching)
        if disk.lun in known and not disk.resource_id and not disk.storage_type
        else disk
        for disk in part.data_disks or ()
    )
    shown = {name: value for name, value in vars(part).items() if value is not None}
    whole = replace(metadata, **shown)
    return replace(whole, data_disks=disks) if disks else whole


def _vm(body: Json, resource_id: object, group: object) -> AzureVm:
    storage = child(body, "storageprofile")
    parts = _VM_ID.fullmatch(as_text(resource_id) or "")
    os_disk, zones = child(storage, "osdisk"), body.get("zones")
    return AzureVm(
        resource_id=parts[0].lower() if parts else None,
        subscription_id=_lower(parts[1] if parts else body.get("subscriptionid")),
        resource_group=_lower(parts[2] if parts else group),
        name=as_text(body.get("name")) or (parts[3] if parts else None),
        vm_id=_lower(body.get("vmid")),
        location=_lower(body.get("location")),
        zone=as_text(zones[0] if isinstance(zones, list) and zones else body.get("zone")),
        os_type=as_text(os_disk.get("ostype") or body.get("ostype")),
        os_disk=_disk(os_disk) if os_disk else None,
        data_disks=None if storage.get("datadisks") is None else _data_disks(objects(storage, "datadisks")),
    )


def _data_disks(entries: list[Json]) -> tuple[AzureDisk, ...]:
    if len(entries) > _MOST_DATA_DISKS:
        raise Unreadable(f"it lists more than {_MOST_DATA_DISKS} data disks")
    disks = [_disk(entry) for entry in entries]
    luns = {disk.lun for disk in disks}
    if None in luns or len(luns) < len(disks):
        raise Unreadable("a data disk has no LUN, or two have the same")
    return tuple(sorted(disks, key=lambda disk: disk.lun or 0))


def _disk(entry: Json) -> AzureDisk:
    managed = child(entry, "manageddisk")
    storage_type = "UltraSSD_LRS" if as_flag(entry.get("isultradisk")) else managed.get("storageaccounttype")
    return AzureDisk(
        lun=as_int(entry.get("lun")),
        name=_name(entry.get("name")),
        resource_id=_lower(managed.get("id")),
        caching=_spelt_as(entry.get("caching"), CACHE_SETTINGS),
        write_accelerator=as_flag(entry.get("writeacceleratorenabled")),
        storage_type=_spelt_as(storage_type, PREMIUM_V1 + NEVER_CACHED) or _name(storage_type),
        size_gib=as_int(entry.get("disksizegb")),
        shared=as_flag(entry.get("isshareddisk")),
        ephemeral=_lower(child(entry, "diffdisksettings").get("option")) == "local",
        has_disk_encryption=as_flag(child(entry, "encryptionsettings").get("enabled")) or None,
        # The metadata gives these for Ultra disks only.
        iops=as_int(entry.get("opspersecondthrottle")) or None,
        mbps=(as_int(entry.get("bytespersecondthrottle")) or 0) // 10**6 or None,
    )


def _name(value: object) -> str | None:
    """Every volume on a disk repeats it, so it is cut at a length that Azure never reaches."""
    return (as_text(value) or "")[:_LONGEST_NAME] or None


def _lower(value: object) -> str | None:
    return (as_text(value) or "").lower() or None


def _spelt_as(value: object, known: tuple[str, ...]) -> str | None:
    given = _lower(value)
    return next((name for name in known if name.lower() == given), None)
