import copy
from contextlib import suppress
from math import isnan
from random import Random

import pytest

from diskscape.core.sources.load import monitor
from diskscape.core.sources.parsing import Unreadable
from tests.support.made_up_load import T0, at

DISKS, READS, USED = monitor.of_data_disks("/vm"), "Data Disk Read Operations/Sec", "Data Disk IOPS Consumed Percentage"


def metric(name, step=60, **by_lun):
    series = [
        {
            "metadatavalues": [{"name": {"value": "lun"}, "value": lun[3:]}] if lun != "all" else [],
            "data": [
                {"timeStamp": f"{at(step * index):%Y-%m-%dT%H:%M:%SZ}"} | ({} if value is None else {"average": value})
                for index, value in enumerate(values)
            ],
        }
        for lun, values in by_lun.items()
    ]
    return {"name": {"value": name}, "timeseries": series, "errorCode": "Success"}


def rates(**series):
    names = [f"Data Disk {way} {unit}" for way in ("Read", "Write") for unit in ("Operations/Sec", "Bytes/sec")]
    return [metric(name, **series) for name in names]


def body(*metrics, since=0, interval="PT1M"):
    return {"timespan": f"{at(since).isoformat()}/{at(7200).isoformat()}", "interval": interval, "value": list(metrics)}


def read(answer):
    return monitor.read_answer(DISKS, answer, T0, T0 + 7200)


def test_only_the_data_disks_are_split_by_lun_and_no_request_has_too_many_metrics():
    of_vm = monitor.of_vm("/vm", with_disks=True)

    assert int(DISKS.query(at(0), at(60), 60)["top"]) >= 64
    assert "$filter" not in of_vm.query(at(0), at(60), 60)
    assert len(of_vm.metrics) <= 20
    assert monitor.of_netapp("/volume", ["share:a"]).query(at(0), at(300), 60)["interval"] == "PT5M"


def test_a_point_without_a_value_is_a_gap_and_a_zero_is_not():
    load = read(body(*rates(lun0=[5, None, 0], lun11=[None, None, 7], all=[9, 9, 9]))).load

    assert (list(load.starts), list(load.series)) == ([T0, T0 + 120], ["lun-0", "lun-11"])
    assert list(load.series["lun-0"]["reads"]) == [5, 0]
    assert isnan(load.series["lun-11"]["reads"][0])


def test_a_metric_that_fails_inside_a_200_is_named_and_the_others_are_kept():
    answer = read(body(*rates(lun0=[5]), metric(USED, lun0=[1]) | {"errorCode": "InternalError"}))

    assert (USED in answer.failed, READS in answer.failed) == (True, False)
    assert set(answer.load.series["lun-0"]) == {"reads", "writes", "read_bytes", "write_bytes"}
    assert not read(body(*rates(lun0=[5])[1:])).load, "a part of a disk's rates is a gap"


def test_the_timespan_and_the_interval_are_those_of_the_answer():
    answer = read(body(*rates(step=3600, lun0=[1, 2]), since=3600, interval="PT1H"))

    assert (answer.since, list(answer.load.starts), list(answer.load.lengths)) == (T0 + 3600, [T0 + 3600], [3600])


def test_a_low_percentage_over_an_hour_is_not_kept_as_proof_of_calm():
    load = read(body(metric(USED, step=3600, lun0=[40, 100]), interval="PT1H")).load

    assert list(load.series["lun-0"]["iops_percent"]) == [100]


def test_a_damaged_answer_is_refused_or_gives_plausible_figures():
    with pytest.raises(Unreadable):
        read({"value": []})
    chance, whole = Random(1), body(*rates(lun0=[5, None, 0], lun1=[1, 2, 3]))
    for _ in range(300):
        part = damaged = copy.deepcopy(whole)
        while True:
            key = chance.choice(list(part) if isinstance(part, dict) else range(len(part)))
            if not isinstance(part[key], dict | list) or chance.random() < 0.15:
                break
            part = part[key]
        part[key] = chance.choice([None, "", "x", -1, 1e300, float("nan"), [], {}, "0001-01-01T00:00:00Z", "²"])
        with suppress(Unreadable):
            figures = [it for each in read(damaged).load.series.values() for it in each.get("reads", ())]
            assert all(isnan(it) or 0 <= it <= 5 for it in figures)
