"""The kernel's settings for NetApp Files differ from Microsoft's."""

from collections.abc import Iterator

from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG
from diskscape.core.model.outcome import HOST, Fault, Fix, Outcome, failed, not_applicable, passed_unless
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule

ADVISED = {
    "net.core.rmem_max": "16777216",
    "net.core.wmem_max": "16777216",
    "net.core.netdev_max_backlog": "300000",
    "net.ipv4.tcp_rmem": "4096 131072 16777216",
    "net.ipv4.tcp_wmem": "4096 16384 16777216",
    "net.ipv4.tcp_slow_start_after_idle": "0",
    "net.ipv4.tcp_no_metrics_save": "1",
    "net.ipv4.tcp_moderate_rcvbuf": "1",
    "net.ipv4.tcp_window_scaling": "1",
    "net.ipv4.tcp_sack": "1",
    "sunrpc.tcp_slot_table_entries": "128",
}


def check(inputs: RuleInput) -> Iterator[Outcome]:
    on_netapp = (each for each in inputs.host.volumes if any(share.service == "netapp" for share in each.shares))
    areas = tuple(dict.fromkeys(area for volume in on_netapp for area in volume.areas_with(*DATA_AND_LOG)))
    sysctl = inputs.host.guest.sysctl
    shown = {name: value for name, value in sysctl.rows if name in ADVISED}
    if not areas:
        yield not_applicable(HOST, "it has no data or log on NetApp Files")
    elif wrong := {name: value for name, value in shown.items() if value != ADVISED[name]}:
        lines = "; ".join(f"{name} = {ADVISED[name]}" for name in wrong)
        steps = (f"Put these lines in /etc/sysctl.d/91-NetApp.conf: {lines}", "Apply them: sudo sysctl --system")
        observed = "; ".join(f"{name} = {value}" for name, value in wrong.items())
        summary = "Kernel settings differ from those advised for NetApp Files"
        yield failed(HOST, Fault("info", summary, lines, observed, Fix(steps), areas=areas))
    else:
        unshown = (
            None if shown.keys() == ADVISED.keys() else gaps.GUEST_FACT_UNKNOWN("not every kernel setting is shown")
        )
        yield passed_unless(HOST, [sysctl.gap, unshown])


RULE = Rule(
    id="nfs-settings",
    version=1,
    title="Kernel settings for NetApp Files",
    group="File systems and Linux",
    checklist="file-systems",
    fails_when="A host with data or log on NetApp Files has other kernel settings than the table.",
    severities={"info": ""},
    why="Linux's usual buffers and queues are too small for the throughput of a NetApp volume, and a "
    "connection that has been idle starts slowly.",
    cure="Set them in /etc/sysctl.d.",
    notes=(
        "Microsoft gives these for HANA. net.ipv4.tcp_timestamps is not checked, since it must be 0 behind a load "
        "balancer and 1 elsewhere.",
    ),
    table=(("Setting", "Advised"), *ADVISED.items()),
    reference="https://learn.microsoft.com/azure/sap/workloads/hana-vm-operations-netapp",
    check=check,
)
