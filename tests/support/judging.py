"""Short ways to judge a made-up or a captured host."""

import json
from dataclasses import replace
from pathlib import Path

from diskscape.core.assemble.build import assemble
from diskscape.core.evaluate import evaluate
from diskscape.core.history.snapshot import configuration
from diskscape.core.policy.model import HostPolicy, Policy
from diskscape.core.rules.support.context import Context
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.evidence import read_evidence
from diskscape.core.views import check_view
from diskscape.demo import layouts, outputs
from diskscape.demo.machine import Machine
from tests.support.site import START

FIXTURES = Path(__file__).parents[1] / "fixtures"
LOG, DATA = "/sybase/PRD/saplog_1", "/sybase/PRD/sapdata_1"


def ase(name="prddb01", sid="PRD", **options):
    """LUN 0 is /usr/sap, 1 the home, 2 to 4 data, 5 and 6 the log, 7 system and temp, and 8 backups."""
    return layouts.ase(Machine(name, **{"size": "Standard_E64ds_v5", **options}), sid)


def hana(size="Standard_M64s", sid="HDB", **options):
    """LUN 0 is /usr/sap, 1 to 4 data, 5 to 7 the log, and 8 shared."""
    return layouts.hana(Machine("hdbdb01", size), sid, **options)


def cached(machine, setting, *luns):
    for lun in luns:
        machine.lun(lun).caching = setting
    return machine


def judged(host, without=(), files=None, errors=None, **options):
    captured = outputs.capture(host) if isinstance(host, Machine) else host
    captured = {name: text for name, text in captured.items() if name not in without} | (files or {})
    return judge_capture(Capture(captured, errors or {}), **options)


def judge_capture(
    capture, now=START, policy=None, landscape="default", environments=None, history=None, runs=(), **known
):
    in_force = HostPolicy(policy or Policy(), landscape, environments or {})
    host = assemble(read_evidence(capture), now, policy=in_force, **known)
    return evaluate(host, Context(now, history, tuple(runs)), in_force)


def configured(judgement, earlier):
    return configuration(judgement.host, judgement.inputs.facts, earlier)


def checked(host, only=None, **options):
    """With `only`, the findings of the rules whose ids start so."""
    view = check_view(judged(host, **options), "host")
    return replace(view, findings=[each for each in view.findings if each.rule.startswith(only or "")])


def found(host, **options):
    return [(each.rule, each.severity, each.mount, each.luns) for each in checked(host, **options).findings]


def result(host, rule, subject, **options):
    [outcome] = [
        each for each in judged(host, **options).outcomes[rule] if subject in (each.subject.mount, each.subject.key)
    ]
    return outcome.result


def volume(view, mount):
    [wanted] = [each for each in view.volumes if each.mount == mount]
    return wanted


def luns(view, mount):
    return [disk.lun if disk.kind == "data" else disk.kind for disk in volume(view, mount).disks]


def with_ephemeral_os_disk(machine):
    ephemeral = {"caching": "ReadOnly", "diffDiskSettings": {"option": "Local"}}
    return edited_imds(machine, lambda compute: compute["storageProfile"]["osDisk"].update(ephemeral))


def edited_imds(machine, edit):
    document = json.loads(outputs.capture(machine)["imds.json"])
    edit(document["compute"])
    return {"imds.json": json.dumps(document)}
