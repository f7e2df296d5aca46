"""Periodic fstrim runs on a HANA host on SLES."""

import shlex
from collections.abc import Iterator

from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import HOST, Fault, Fix, Outcome, failed, not_applicable, not_evaluated, passed_unless
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule


def check(inputs: RuleInput) -> Iterator[Outcome]:
    release, jobs = inputs.host.guest.release, inputs.host.guest.fstrim_jobs
    hana = tuple(Area("data", "hana", each.sid) for each in inputs.host.installations if each.database == "hana")
    if not hana or (release and not release.is_sles):
        yield not_applicable(HOST, "it is not a HANA host on SLES")
    elif not jobs.rows:
        yield passed_unless(HOST, [jobs.gap])
    elif release is None:
        yield not_evaluated(HOST, inputs.host.guest.release_gap.so("whether this is SLES is not known"))
    else:
        steps = tuple(
            "Turn the timer off: sudo systemctl disable --now fstrim.timer"
            if job == "fstrim.timer"
            else f"Remove the call of fstrim from {shlex.quote(job)}."
            for job in jobs.rows
        )
        observed = ", ".join(jobs.rows)
        yield failed(
            HOST, Fault("info", "fstrim runs on a schedule", "no periodic fstrim", observed, Fix(steps), areas=hana)
        )


RULE = Rule(
    id="fstrim-active",
    version=1,
    title="Periodic fstrim on a HANA host",
    group="File systems and Linux",
    checklist="file-systems",
    fails_when="fstrim.timer is active, or a cron job calls fstrim, on a HANA host on SLES.",
    severities={"info": ""},
    why="Trimming a large volume can hold up its other I/O while it runs.",
    cure="Turn the timer or the cron job off.",
    notes=("Microsoft's own checker for SAP on Azure reports this as an error.",),
    reference="https://github.com/Azure/SAP-on-Azure-Scripts-and-Utilities",
    check=check,
)
