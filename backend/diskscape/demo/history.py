"""Ninety days that lead up to the example landscape, played through intake and judging on a driven clock.

The past is told backwards: each episode undoes something on a copy of a machine as it is today. Hosts report only
when something happens, and the used space in between is stored directly, since a report for each would take minutes.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select

from diskscape.core.model.azure import AzureShare
from diskscape.core.sources.azure.shares import file_share, netapp_volume, pool_qos
from diskscape.core.sources.evidence import MachineIdentity
from diskscape.core.sources.linux.df import Usage, parse_df
from diskscape.core.sources.parsing import Json, load_object
from diskscape.demo import arm_bodies, landscape, outputs
from diskscape.demo.landscape import ExampleHost
from diskscape.demo.machine import GIB, SUBSCRIPTION, Device, FileShare, LogicalVolume, Machine, Share
from diskscape.server.accounts.auth import Caller
from diskscape.server.accounts.secrets import hash_token
from diskscape.server.azure import convert, facts, shares
from diskscape.server.azure.share_services import SERVICES, Listing
from diskscape.server.db.accounts import User
from diskscape.server.db.alerts import Alert
from diskscape.server.db.audit import Actor
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, SystemState
from diskscape.server.db.landscapes import DEFAULT_LANDSCAPE
from diskscape.server.db.monthly import OkPeriod
from diskscape.server.db.owed import Work
from diskscape.server.db.policy import System
from diskscape.server.db.space import SpaceSample
from diskscape.server.hosts import claims, enrolment
from diskscape.server.judging.space import FULL_DETAIL_FOR
from diskscape.server.reports import store
from diskscape.server.reports.body import ReportIn
from diskscape.server.runtime import Runtime
from diskscape.server.triage import service as triage
from diskscape.server.worker import jobs

DAYS = 90.0
_DAY = timedelta(days=1)
_SAMPLE_EVERY = timedelta(hours=3)


@dataclass(frozen=True)
class _Episode:
    """How some hosts differed from today between two times, which are in days ago."""

    hosts: str
    until: float
    differently: Callable[[Machine], None]
    since: float = DAYS


def _cached(lun: int, setting: str) -> Callable[[Machine], None]:
    return lambda machine: setattr(machine.lun(lun), "caching", setting)


def _sized(size: str) -> Callable[[Machine], None]:
    return lambda machine: setattr(machine, "size", size)


def _accelerated(lun: int) -> Callable[[Machine], None]:
    return lambda machine: setattr(machine.lun(lun), "write_accelerator", True)


def _nearly_full(mount: str) -> Callable[[Machine], None]:
    def shrink(machine: Machine) -> None:
        if isinstance(volume := machine.mounts[mount], LogicalVolume):
            used = _usage(outputs.capture(machine))[mount].used_bytes or 0
            volume.gib = min(volume.gib, -(-used // (64 * GIB)) * 64)

    return shrink


def _smaller(mount: str, gib: int) -> Callable[[Machine], None]:
    def shrink(machine: Machine) -> None:
        if isinstance(volume := machine.mounts[mount], LogicalVolume):
            volume.gib -= gib

    return shrink


def _extended_by_one_disk(mount: str, gib: int) -> Callable[[Machine], None]:
    def extend(machine: Machine) -> None:
        if isinstance(volume := machine.mounts[mount], LogicalVolume):
            volume.extend(machine.attach(1, gib, "ReadOnly"))

    return extend


def _without(mount: str) -> Callable[[Machine], None]:
    """Takes along the data disks beneath it."""

    def remove(machine: Machine) -> None:
        machine.folders.pop(mount, None)
        if isinstance(device := machine.mounts.pop(mount), Device):
            machine.layers.remove(device)
            machine.disks = [disk for disk in machine.disks if disk not in device.parents]

    return remove


def _without_asm_disks(*luns: int) -> Callable[[Machine], None]:
    def remove(machine: Machine) -> None:
        disks = [machine.lun(lun) for lun in luns]
        machine.layers = [layer for layer in machine.layers if layer.parents[0] not in disks]
        machine.disks = [disk for disk in machine.disks if disk not in disks]

    return remove


def _with_the_right_sapmnt(machine: Machine) -> None:
    machine.mount_share("/sapmnt/RTP", FileShare("rtp", 256), folder="sapmntRTP")


def _before_backups_took_throughput(machine: Machine) -> None:
    landscape.set_throughput(machine, {"HRP-log-mnt00001": 256, "HRP-backup": 384})


def _unpatched(machine: Machine) -> None:
    """An earlier boot has other device letters, and in these reports an earlier kernel."""
    machine.boot -= 1


_EPISODES = (
    _Episode("eq1db01 hdqdb01", 71.3, _unpatched),
    _Episode("eq1db01", 61.7, _smaller("/sybase/EQ1/sapdata_1", 256)),
    _Episode("eq1db01", 61.7, _extended_by_one_disk("/sybase/EQ1/sapdata_1", 256), since=66.4),
    _Episode("ep1db01", 55.4, _cached(6, "ReadWrite"), since=58.2),
    _Episode("ep1db01 ep1db02 ep1app01", 47.6, _unpatched),
    _Episode("hbwdb01", 41.5, _sized("Standard_M32ts")),
    _Episode("hbwdb01", 41.5, _accelerated(7)),
    _Episode("hdpdb01 hdpdb02", 33.1, _nearly_full("/hana/data")),
    _Episode("scpdb01", 29.4, _without_asm_disks(15, 16)),
    _Episode("eq1db01", 26.2, _without("/sybase/EQ1/sybtemp")),
    _Episode("crpdb01", 19.1, _cached(3, "ReadWrite"), since=23.3),
    _Episode("hrpdb01", 16.3, _before_backups_took_throughput),
    _Episode("bwpdb01", 12.2, _without("/sybase/BWP/sapdata_7")),
    _Episode("bwpdb01", 12.2, _cached(37, "ReadOnly")),
    _Episode("devdb01", 8.1, _cached(6, "None")),
    _Episode("rtpapp02", 5.2, _with_the_right_sapmnt),
    _Episode("ep1db01", 2.8, _cached(6, "None"), since=55.4),
    _Episode("ep1db01", 58.2, _cached(6, "None")),
)
_FIRST_SEEN = {"newdb01": 8.1}
# By host and days ago. Each is written soon afterwards, on the host's newest cache finding.
_COMMENTS = {
    ("ep1db01", 58.2): "The disk was attached again with the wrong setting. The fix is planned for the next downtime.",
    ("ep1db01", 2.8): "The same disk as before. The deployment template still has ReadWrite, so correct that too.",
}


def play_history(runtime: Runtime, hosts: Sequence[ExampleHost], secrets: Mapping[str, str], owner: User) -> None:
    """For a new database, before the server starts. `secrets` has each agent's, by the name of its host."""
    player = _Player(runtime, secrets)
    # Hosts that may be each other's peers report together, so that none is judged on a report that is weeks old.
    rounds: dict[float, list[ExampleHost]] = defaultdict(list)
    for host in hosts:
        group = (each.machine.name for each in hosts if each.machine.resource_group == host.machine.resource_group)
        for days_ago in _report_times(host, set(group)):
            rounds[days_ago].append(host)
    for days_ago in sorted(rounds, reverse=True):
        player.play(days_ago, rounds[days_ago])
        for host in rounds[days_ago]:
            if text := _COMMENTS.get((host.machine.name, days_ago)):
                player.comment(host.machine.name, owner, text)
    with runtime.transaction() as db:
        # Faults that came and went in the past are no news.
        db.execute(delete(Alert).where(Alert.ending.is_not(None)))
        # The agents are taken to have reported all along. Findings say when a system was not OK.
        known = [state.system_id for state in db.scalars(select(SystemState)) if state.gap is None]
        db.add_all(OkPeriod(system_id=each, since=runtime.now() - DAYS * _DAY, until=runtime.now()) for each in known)


def _report_times(host: ExampleHost, group: set[str]) -> set[float]:
    first = _FIRST_SEEN.get(host.machine.name, DAYS)
    last = ((host.silent_for or timedelta()) + timedelta(minutes=1)) / _DAY
    episodes = (episode for episode in _EPISODES if group.intersection(episode.hosts.split()))
    return {first, last, *(time for it in episodes for time in (it.since, it.until) if last < time < first)}


def _as_it_was(machine: Machine, days_ago: float) -> Machine:
    earlier = deepcopy(machine)
    for episode in _EPISODES:
        if machine.name in episode.hosts.split() and episode.until < days_ago <= episode.since:
            episode.differently(earlier)
    return earlier


def _usage(files: Mapping[str, str]) -> dict[str, Usage]:
    return {row.mount: row for row in parse_df(files["df.txt"]).records}


def _used(today: Usage, days_ago: float) -> int:
    """Never fast enough to fill a volume soon, which would be a finding that today's landscape lacks."""
    used, mount = today.used_bytes or 0, today.mount
    if mount.endswith("oraarch"):
        # The top is flat, so that a sample catches each day's peak at whatever hour the demo starts.
        return round(used * (1 - 0.6 * max(days_ago % 1 - _SAMPLE_EVERY / _DAY, 0)))
    if mount.endswith("backups"):
        return round(used * (1 - 0.08 * int(days_ago % 7)))
    if re.search(r"/sybase/.*sapdata", mount):
        return round(used * (1 - 0.07 * ((days_ago + 12) // 35)))
    if re.search(r"data(\d*|/.../mnt\d+)$", mount):
        return round(used - days_ago * min(used / 250, (today.available_bytes or 0) / 60))
    return used


def _space(today: Mapping[str, Usage], then: Mapping[str, Usage], days_ago: float) -> dict[str, list[int]]:
    """Used, available and size by mount point."""
    sizes = {mount: row.size_bytes or 0 for mount, row in then.items()}
    used = {mount: _used(today[mount], days_ago) for mount in then}
    return {mount: [used[mount], size - used[mount], size] for mount, size in sizes.items()}


class _Player:
    def __init__(self, runtime: Runtime, secrets: Mapping[str, str]) -> None:
        self._today, self._secrets = runtime.now(), secrets
        self._now = self._today - DAYS * _DAY
        self._owed: dict[tuple[Work, str], None] = {}
        self._runtime = replace(runtime, now=lambda: self._now, deliver=lambda *work: self._owed.setdefault(work))
        self._host_ids: dict[str, int] = {}
        self._shares: dict[str, AzureShare] = {}
        self._last_seen: dict[str, tuple[datetime, dict[str, Usage]]] = {}
        with self._runtime.transaction() as db:
            token, _ = enrolment.create_token(db, Actor("demo", self._now), "First roll-out", DEFAULT_LANDSCAPE, 89)
            self._token_id = token.id
            # Severities depend on the environment, so it must be known from the first report.
            for sid, (settings, _) in landscape.SYSTEMS.items():
                db.add(System(sid=sid, landscape_id=token.landscape_id, **settings))

    def play(self, days_ago: float, hosts: Sequence[ExampleHost]) -> None:
        self._now = self._today - days_ago * _DAY
        for host in hosts:
            machine = _as_it_was(host.machine, days_ago)
            self._enrol_and_sweep(machine)
            self._sweep_shares(machine)
            self._report(host, machine, days_ago)
        # Any other work stays owed, for the server to do.
        while work := next((each for each in self._owed if each[0] == Work.JUDGE_HOST), None):
            del self._owed[work]
            jobs.run(self._runtime, *work)

    def comment(self, name: str, owner: User, text: str) -> None:
        caller = Caller(
            owner.username, self._now + timedelta(minutes=40), owner.id, runtime=self._runtime, role="admin"
        )
        newest = select(Finding.id).filter_by(host_id=self._host_ids[name], rule="cache-setting")
        with caller.reading() as db:
            finding_id = db.scalars(newest.order_by(Finding.id.desc()).limit(1)).one()
        triage.assign_one(caller, finding_id, owner.id)
        triage.comment_on_one(caller, finding_id, text)

    def _enrol_and_sweep(self, machine: Machine) -> None:
        with self._runtime.transaction() as db:
            if machine.name not in self._host_ids:
                identity = MachineIdentity(machine.vm_id, machine.resource_id.lower())
                claimant = claims.Machine(machine.name, identity, hash_token(self._secrets[machine.name]))
                enrolment.enrol(db, self._token_id, claimant, self._now)
                self._host_ids[machine.name] = db.scalars(select(Host.id).filter_by(name=machine.name)).one()
            if machine.subscription != landscape.FORBIDDEN:
                seen = [_observation(machine)]
                facts.store(db, machine.subscription, seen, self._now, self._runtime.settings, self._now)

    def _sweep_shares(self, machine: Machine) -> None:
        """Dated today, since a listing that lapsed between two rounds would have hosts judged on old reports."""
        seen = {share.path: share for share in map(_share_facts, machine.shares.values()) if share}
        if seen.items() <= self._shares.items():
            return
        self._shares |= seen
        listings = {name: Listing([it for it in self._shares.values() if it.service == name]) for name in SERVICES}
        with self._runtime.transaction() as db:
            shares.store(db, SUBSCRIPTION, listings, self._today, self._runtime.settings, self._now)

    def _report(self, host: ExampleHost, machine: Machine, days_ago: float) -> None:
        body = outputs.report(machine, self._now)
        files, today = body["files"], _usage(outputs.capture(host.machine))
        then = _usage(files)
        self._store_space_since_last_report(machine.name, today)
        self._last_seen[machine.name] = self._now, then
        lines = (
            f"{then[mount].source} {then[mount].fs_type} {size} {used} {free} {100 * used // size}% {mount}"
            for mount, (used, free, size) in _space(today, then, days_ago).items()
        )
        files["df.txt"] = "\n".join(["Filesystem Type 1-blocks Used Available Capacity Mounted on", *lines, ""])
        if machine.boot != host.machine.boot:
            files["uname.txt"] = re.sub(r"\.\d+(?=-default)", ".39", files["uname.txt"])
        body |= {"files": {name: text for name, text in files.items() if name not in host.errors}}
        report = ReportIn.model_validate(body | {"errors": host.errors})
        store.receive(self._runtime, report, hash_token(self._secrets[machine.name]))

    def _store_space_since_last_report(self, name: str, today: Mapping[str, Usage]) -> None:
        if name not in self._last_seen:
            return
        last, then = self._last_seen[name]
        at, rows = last.replace(hour=0, minute=0, second=0, microsecond=0), []
        while (at := at + _SAMPLE_EVERY) < self._now:
            if at > last and (at.hour == 0 or self._today - at < FULL_DETAIL_FOR):
                space = _space(today, then, (self._today - at) / _DAY)
                rows.append({"at": at, "first_of_day": at.hour == 0, "bytes_by_mount": space})
        if rows:
            with self._runtime.transaction() as db:
                db.execute(insert(SpaceSample).values(host_id=self._host_ids[name]), rows)


def _share_facts(share: Share) -> AzureShare | None:
    def read(body: Json) -> Json:
        return load_object(json.dumps(body))

    if isinstance(share, FileShare):
        return file_share(read(arm_bodies.file_share(share)), read(arm_bodies.storage_account(share)))
    return netapp_volume(read(arm_bodies.netapp_volume(share)), pool_qos(read(arm_bodies.netapp_pool(share))))


def _observation(machine: Machine) -> facts.Observation:
    """What a sweep of the stand-in reads, without the time that its calls take."""
    vm = convert.with_disks(convert.read_vm(arm_bodies.vm(machine)), convert.by_id(arm_bodies.disks(machine)))
    nics = tuple(convert.nic(nic.resource_id, arm_bodies.nic(machine)) for nic in vm.nics)
    limits = convert.size_limits(arm_bodies.skus()).get(machine.size.lower())
    return facts.Observation(replace(vm, nics=nics, limits=limits), machine.power_state)
