"""Healthy hosts for each database, laid out as Microsoft advises."""

from diskscape.core.rules.nfs_settings import ADVISED
from diskscape.demo.machine import Disk, FileShare, Machine, NetAppVolume


def with_named_disks(machine: Machine) -> Machine:
    """Azure's name for each disk says what it holds, such as log00."""
    for use in ("data", "log", "shared", "backup"):
        volumes = (device for point, device in machine.mounts.items() if use in point and not isinstance(device, str))
        disks = (disk for volume in volumes for disk in volume.parents if isinstance(disk, Disk))
        for number, disk in enumerate(disks):
            disk.azure_name = f"{use}{number:02}"
    return machine


def sql_server(machine: Machine) -> Machine:
    """Only Azure sees a Windows VM, so it has no mounts. LUNs 0 to 3 are data, and 4 and 5 the log."""
    machine.os_type = "Windows"
    machine.attach(4, 1024, "ReadOnly")
    machine.attach(2, 256)
    for disk in machine.disks:
        disk.azure_name = f"sql{'data' if disk.gib == 1024 else 'log'}{disk.lun:02}"
    return machine


def _sap_files(machine: Machine, sid: str | None = None) -> None:
    machine.mount("/usr/sap", machine.lv("vg_usrsap/lv_usrsap", machine.attach(1, 64, "ReadOnly")))
    if sid:
        machine.mount(f"/sapmnt/{sid}", f"files.example.internal:/sapmnt/{sid}")


def application(machine: Machine, sid: str, instance: str = "D00") -> Machine:
    _sap_files(machine, sid)
    machine.instances.append((sid, instance))
    return machine


def application_on_azure_files(
    machine: Machine, sid: str, instance: str, sapmnt: FileShare, transports: FileShare
) -> Machine:
    _sap_files(machine)
    machine.mount_share(f"/sapmnt/{sid}", sapmnt, folder=f"sapmnt{sid}")
    machine.mount_share("/usr/sap/trans", transports)
    machine.instances.append((sid, instance))
    return machine


def ase(machine: Machine, sid: str, data_volumes: int = 1, stripes: int = 3) -> Machine:
    """With one data volume and nothing before it: LUNs 2 to 4 are data, and 5 and 6 the log."""
    if "/usr/sap" not in machine.mounts:
        _sap_files(machine)
    home = f"/sybase/{sid}"
    machine.mount(home, machine.lv(f"vg_ase/lv_ase{sid}", machine.attach(1, 128, "ReadOnly")))
    for n in range(1, data_volumes + 1):
        data = machine.lv(f"vg_sapdata/lv_sapdata{sid}_{n}", machine.attach(stripes, 1024, "ReadOnly"), 128)
        machine.mount(f"{home}/sapdata_{n}", data, f"{sid}_data_{n:03}.dat")
    log = machine.lv(f"vg_saplog/lv_saplog{sid}_1", machine.attach(2, 256), 32)
    machine.mount(f"{home}/saplog_1", log, f"{sid}_log_001.dat")
    small = machine.attach(1, 256)
    for area, name in {"sybsystem": "asesyst", "sybsecurity": "asesec", "saptemp": "saptemp"}.items():
        machine.mount(f"{home}/{area}", machine.lv(f"vg_asedata/lv_{name}{sid}", small, gib=64), f"{area}.dat")
    machine.mount(f"{home}/backups", machine.lv(f"vg_backups/lv_backups{sid}", machine.attach(1, 2048)))
    return machine


def hana(machine: Machine, sid: str | None, premium_v2: bool = False) -> Machine:
    """On Premium SSD v1: LUNs 1 to 4 are data, 5 to 7 the log, and 8 is shared."""
    _sap_files(machine)
    if premium_v2:
        data, log = machine.attach(1, 2048, sku="PremiumV2_LRS"), machine.attach(1, 512, sku="PremiumV2_LRS")
    else:
        data, log = machine.attach(4, 512), machine.attach(3, 256, write_accelerator=True)
    machine.mount("/hana/data", machine.lv("vg_hana_data/lv_hana_data", data, 256))
    machine.mount("/hana/log", machine.lv("vg_hana_log/lv_hana_log", log, 64))
    machine.mount("/hana/shared", machine.lv("vg_hana_shared/lv_hana_shared", machine.attach(1, 1024, "ReadOnly")))
    if sid:
        machine.folders[f"/hana/data/{sid}/mnt00001"] = ["hdb00001/datavolume_0000.dat"]
        machine.folders[f"/hana/log/{sid}/mnt00001"] = ["hdb00001/logsegment_000_00000000.dat"]
        machine.instances.append((sid, "HDB00"))
    return machine


def hana_on_netapp(machine: Machine, sid: str) -> Machine:
    """In a pool with manual QoS, with the sizes and speeds of Microsoft's example."""
    _sap_files(machine)
    for point, name, gib, mibps, address, *files in (
        (f"/hana/data/{sid}/mnt00001", "data-mnt00001", 4096, 704, "10.1.9.4", "hdb00001/datavolume_0000.dat"),
        (f"/hana/log/{sid}/mnt00001", "log-mnt00001", 512, 256, "10.1.9.5", "hdb00001/logsegment_000_00000000.dat"),
        ("/hana/shared", "shared", 1024, 64, "10.1.9.4"),
        ("/hana/backup", "backup", 4096, 384, "10.1.9.6"),
    ):
        volume = NetAppVolume(f"{sid}-{name}", gib, mibps=mibps, zone=machine.zone, address=address)
        machine.mount_share(point, volume, *files)
    machine.instances.append((sid, "HDB00"))
    machine.sysctl |= ADVISED
    return machine


def oracle_on_asm(machine: Machine, sid: str) -> Machine:
    """The layout for 3 to 12 TB: LUNs 2 to 4 are +OLOG, 5 to 7 +ARCH, 8 to 10 +RECO, and 11 to 16 +DATA."""
    _sap_files(machine, sid)
    machine.mount(f"/oracle/{sid}", machine.lv("vg_oracle/lv_oracle", machine.attach(1, 128)))
    for group in ("OLOG", "ARCH", "RECO"):
        machine.add_to_asm(group, machine.attach(3, 512))
    machine.add_to_asm("DATA", machine.attach(6, 1024, "ReadOnly"))
    return machine


def oracle(machine: Machine, sid: str) -> Machine:
    _sap_files(machine, sid)
    home = f"/oracle/{sid}"
    machine.mount(home, machine.lv("vg_oracle/lv_oracle", machine.attach(1, 128)))
    array = machine.raid0([machine.partition(disk) for disk in machine.attach(3, 1024)], 512)
    machine.mount(f"{home}/sapdata1", machine.lv("vg_sapdata/lv_sapdata1", [array]), "sr3_1/sr3.data1")
    for log in ("origlogA", "mirrlogA"):
        machine.mount(f"{home}/{log}", machine.lv(f"vg_{log[:-1]}/lv_{log}", machine.attach(1, 128)), "log_g11m1.dbf")
    archive = machine.lv("vg_oraarch/lv_oraarch", machine.attach(1, 512))
    machine.mount(f"{home}/oraarch", machine.luks("oraarch_crypt", archive))
    return machine


def db2(machine: Machine, sid: str) -> Machine:
    _sap_files(machine, sid)
    home = f"/db2/{sid}"
    machine.mount(home, machine.lv("vg_db2/lv_db2", machine.attach(1, 128, "ReadOnly")))
    machine.mount(
        f"{home}/sapdata1",
        machine.lv("vg_db2data/lv_sapdata1", machine.attach(2, 1024, "ReadOnly"), 256),
        "C0000000.LRG",
    )
    machine.mount(f"{home}/log_dir", machine.lv("vg_db2log/lv_log_dir", machine.attach(2, 256), 64), "S0000000.LOG")
    return machine


def maxdb(machine: Machine, sid: str, log_volume: bool = True) -> Machine:
    _sap_files(machine)
    data = machine.lv("vg_sapdata/lv_sapdata", machine.attach(2, 512, "ReadOnly"), 128)
    machine.mount(f"/sapdb/{sid}/sapdata", data, "DISKD0001")
    machine.folders[f"/sapdb/{sid}/saplog"] = ["DISKL001"]
    if log_volume:
        machine.mount(f"/sapdb/{sid}/saplog", machine.lv("vg_saplog/lv_saplog", machine.attach(1, 128)))
    return machine
