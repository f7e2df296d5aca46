"""Reports with made-up load, of an ASE host whose log lies on two disks of 1,100 IOPS."""

from datetime import timedelta

from diskscape.demo.made_up_load import Work, as_file
from tests.support.judging import DATA, LOG

CALM = {LOG: Work(0, 200), DATA: Work(500, 100)}
HELD = CALM | {LOG: Work(0, 2200, ms=14, noise=0.01)}


def minutes(count):
    return timedelta(minutes=count)


def held_during(*spans):
    return lambda time: HELD if any(since.timestamp() <= time < until.timestamp() for since, until in spans) else CALM


def send(site, machine, since, until, *held, **fields):
    return site.report(machine, files=as_file(machine, since, until, held_during(*held)), **fields)


def period(since, until):
    return f"since={since:%Y-%m-%dT%H:%M:%SZ}&until={until:%Y-%m-%dT%H:%M:%SZ}"


def episodes(site, host):
    return [
        (each["start"][11:16], each["end"][11:16], each["limits"])
        for each in site.get(f"/hosts/{host}/episodes")["items"]
    ]


def answer(site, host, since, until):
    return site.get(f"/load?host_id={host}&{period(since, until)}")["answer"]
