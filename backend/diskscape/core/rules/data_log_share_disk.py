"""Data and log lie on the same disk."""

from functools import cache

from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, first_gap, not_applicable, passed_unless
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas, name_some, name_stores
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if volume.is_misplaced:
        return not_applicable(subject, "it is on the OS disk or the temporary disk")
    data = _data(inputs)
    if not (shared := tuple(key for key in volume.contended if key in data.contended)):
        return passed_unless(subject, [volume.chain_gap, data.gap, *(share.gap for share in volume.shares)])
    stores, places = [volume.contended[key] for key in shared], data.places_on(shared)
    is_guess = not (data.certain.intersection(shared) and any(not area.suspected for area in areas))
    fault = Fault(
        severity="critical" if inputs.is_production(areas) else "warning",
        summary=f"{name_areas(areas)} shares {name_stores(stores)} with data",
        expected="disks that hold no data" if volume.disks else "a volume that holds no data",
        observed=f"the same {'disks' if volume.disks else 'volume'} as the data on {places}",
        fix=move_files(inputs, volume, areas),
        disks=tuple(store for store in stores if isinstance(store, Disk)),
        areas=areas,
        suspected=is_guess,
    )
    return failed(subject, fault)


class _Data:
    """Where the host's data lies."""

    def __init__(self, inputs: RuleInput) -> None:
        host = inputs.host
        self._volumes = [volume for volume in host.volumes if volume.areas_with("data")]
        self.contended = {key for volume in self._volumes for key in volume.contended}
        known = (each for each in self._volumes if not all(area.suspected for area in each.areas_with("data")))
        self.certain = {key for volume in known for key in volume.contended}
        chains, unfound = (each.chain_gap for each in self._volumes), (each.not_found for each in host.installations)
        self.gap = first_gap([host.mounts_gap, *chains, *unfound])
        self.places_on = cache(self._places_on)

    def _places_on(self, shared: tuple[object, ...]) -> str:
        return name_some([volume.label for volume in self._volumes if not volume.contended.keys().isdisjoint(shared)])


_data = once_per_host(_Data)


RULE = Rule(
    id="data-log-share-disk",
    version=2,
    title="Data and log share a disk",
    group="Layout",
    checklist="areas",
    fails_when="Data and log are on the same disk, or in the same NetApp volume. It is reported on the log volume. "
    "Redo logs in ASM's +DATA are accepted.",
    severities={"critical": "in production", "warning": "elsewhere"},
    why="Every commit waits for the log, and a disk that is busy with data makes it wait longer. One disk also has "
    "one cache setting, while data and log need different ones.",
    cure="Move the log to disks of its own.",
    notes=("Microsoft's low-cost HANA layouts share one volume, outside production only.",),
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-general",
    applies_to=Scope(("log",), kind=Volume),
    judge=judge,
)
