"""The example landscape: healthy layouts, some with a fault put in."""

from dataclasses import dataclass, field
from datetime import timedelta

from diskscape.core.sources.parsing import Json
from diskscape.demo.layouts import (
    application,
    application_on_azure_files,
    ase,
    db2,
    hana,
    hana_on_netapp,
    maxdb,
    oracle,
    oracle_on_asm,
    sql_server,
    with_named_disks,
)
from diskscape.demo.machine import SUBSCRIPTION, Disk, FileShare, Machine, NetAppVolume, SapInstance

NON_PRODUCTION = "11111111-0000-4000-8000-000000000002"
FORBIDDEN = "11111111-0000-4000-8000-000000000003"
SUBSCRIPTIONS = (SUBSCRIPTION, NON_PRODUCTION, FORBIDDEN)

# The settings of each system, and the SID that it names as its database.
SYSTEMS: dict[str, tuple[Json, str | None]] = {
    "EP1": ({"description": "ERP, with HADR"}, None),
    "S4P": ({"description": "S/4HANA application servers"}, "HDP"),
    "HDP": ({"description": "HANA for S/4HANA, with system replication"}, None),
    "BWP": ({"description": "Business Warehouse"}, None),
    "HBW": ({"description": "HANA for reporting"}, None),
    "CRP": ({"description": "CRM"}, None),
    "SCP": ({"description": "Supply chain, on Oracle ASM"}, None),
    "RTP": ({"description": "Retail application servers, on Azure Files"}, "HRP"),
    "HRP": ({"description": "HANA for Retail, on NetApp Files"}, None),
    "CSP": ({"description": "Content Server"}, None),
    "WDP": ({"description": "Web Dispatcher", "application_only": True}, None),
    "EQ1": ({"description": "ERP test", "environment": "qa"}, None),
    "HDQ": ({"description": "HANA test, on NVMe", "environment": "qa"}, None),
    "PID": ({"description": "Process Integration", "environment": "development"}, None),
    "ED1": ({"description": "ERP development", "environment": "development"}, None),
    "SBX": ({"description": "Upgrade trials", "environment": "sandbox"}, None),
}


@dataclass
class ExampleHost:
    machine: Machine
    silent_for: timedelta | None = None
    errors: dict[str, str] = field(default_factory=dict)
    """Files that its agent cannot collect."""


def example_hosts() -> list[ExampleHost]:
    sandbox = ase(Machine("sbxdb01", "Standard_E16ds_v5", "rg-sandbox", FORBIDDEN), "SBX")
    no_metadata = {"imds.json": "the metadata service did not answer within 30 s"}
    production = _production()
    for machine in production:
        if machine.name != "bwpdb01":
            machine.zone = machine.zone or ("2" if machine.name.endswith("02") else "1")
    return [
        *map(ExampleHost, [*production, *_non_production()]),
        ExampleHost(application(Machine("wdpweb01", "Standard_D8ds_v5", "rg-edge"), "WDP", "W00"), timedelta(hours=5)),
        ExampleHost(sandbox, errors=no_metadata),
    ]


def machines_without_agent() -> list[Machine]:
    """Three systems that are known from Azure alone, and three VMs with no sign of SAP."""
    logistics = Machine("lwpdb01", "Standard_M64s", "rg-lwp", sap_instance=SapInstance("LWP", "database"))
    with_named_disks(hana(logistics, "LWP")).lun(6).caching = "ReadWrite"
    logistics.lun(6).write_accelerator = False
    trial = {"sap_sid": "gtd", "Environment": "Development"}
    left_over = Disk("disk", 2048, azure_name="restore-test")
    return [
        logistics,
        application(Machine("lwpapp01", "Standard_D8ds_v5", "rg-lwp", sap_instance=SapInstance("LWP")), "LWP"),
        sql_server(Machine("smpsql01", resource_group="rg-smp", tags={"SID": "SMP", "Environment": "Production"})),
        ase(Machine("gtddb01", "Standard_E32ds_v5", "rg-gtd", NON_PRODUCTION, tags=trial), "GTD"),
        application(Machine("s4papp03", "Standard_D8ds_v5", "rg-s4p"), "S4P"),
        Machine("ep1backup", "Standard_D8ds_v5", "rg-ep1", power_state="deallocated", detached=[left_over]),
        Machine("ep1jump", "Standard_D8ds_v5", "rg-ep1", os_type="Windows"),
    ]


def clone_of(original: Machine) -> Machine:
    """A system copy, which has the original's name and credential."""
    return ase(Machine(original.name, original.size, "rg-ep1-copy", NON_PRODUCTION), "EP1")


def _production() -> list[Machine]:
    primary, companion = (ase(Machine(name, resource_group="rg-ep1"), "EP1") for name in ("ep1db01", "ep1db02"))
    primary.lun(6).caching = "ReadWrite"

    warehouse = ase(Machine("bwpdb01", "Standard_M128s", "rg-bwp"), "BWP", data_volumes=7, stripes=8)
    warehouse.attach(2, 1024)
    warehouse.lun(37).caching = "None"

    reporting = hana(Machine("hbwdb01", "Standard_M64s", "rg-hbw"), "HBW")
    reporting.mount("/hana/backup", reporting.lv("vg_hana_backup/lv_hana_backup", reporting.attach(4, 2048), 256))
    reporting.lun(7).write_accelerator = False
    reporting.lun(1).caching = reporting.lun(2).caching = "ReadOnly"

    return [
        primary,
        companion,
        application(Machine("ep1app01", "Standard_D8ds_v5", "rg-ep1"), "EP1"),
        *(hana(Machine(name, "Standard_M128s", "rg-s4p"), "HDP") for name in ("hdpdb01", "hdpdb02")),
        *(application(Machine(name, "Standard_D8ds_v5", "rg-s4p"), "S4P") for name in ("s4papp01", "s4papp02")),
        warehouse,
        reporting,
        oracle(Machine("crpdb01", resource_group="rg-crp", oracle_linux=True), "CRP"),
        oracle_on_asm(Machine("scpdb01", "Standard_E64s_v3", "rg-scp", oracle_linux=True), "SCP"),
        *_retail(),
        maxdb(Machine("cspdb01", "Standard_E16ds_v5", "rg-csp"), "CSP", log_volume=False),
    ]


def _retail() -> list[Machine]:
    database = hana_on_netapp(Machine("hrpdb01", "Standard_M64s", "rg-hrp", zone="1"), "HRP")
    set_throughput(database, {"HRP-log-mnt00001": 128, "HRP-backup": 512})

    # One server still mounts the copy that was made for a restore test.
    sapmnt, copy, transports = FileShare("rtp", 256), FileShare("rtp-restored", 256), FileShare("saptrans", 512)
    servers = (("rtpscs01", "ASCS00", sapmnt), ("rtpapp01", "D01", sapmnt), ("rtpapp02", "D01", copy))
    return [
        database,
        *(
            application_on_azure_files(
                Machine(name, "Standard_D8ds_v5", "rg-rtp", zone="1"), "RTP", instance, share, transports
            )
            for name, instance, share in servers
        ),
    ]


def set_throughput(machine: Machine, mibps_by_volume: dict[str, float]) -> None:
    for share in machine.shares.values():
        if isinstance(share, NetAppVolume):
            share.mibps = mibps_by_volume.get(share.name, share.mibps)


def _non_production() -> list[Machine]:
    test = ase(Machine("eq1db01", "Standard_E16ds_v5", "rg-qa", NON_PRODUCTION), "EQ1")
    test.mount("/sybase/EQ1/sybtemp", test.partition(test.resource_disk or test.os_disk), "tempdbdev.dat")

    shared = ase(db2(Machine("devdb01", "Standard_E32ds_v5", "rg-dev", NON_PRODUCTION), "PID"), "ED1")
    shared.lun(6).caching = "ReadWrite"

    return [
        test,
        hana(Machine("hdqdb01", "Standard_M96s_1_v3", "rg-qa", NON_PRODUCTION, nvme=True), "HDQ", premium_v2=True),
        shared,
        hana(Machine("newdb01", "Standard_M32ts", "rg-dev", NON_PRODUCTION), None),
    ]
