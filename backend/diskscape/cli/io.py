"""`diskscape io`: says when a host's load sat at a limit."""

import json
import sys
from dataclasses import asdict, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Annotated, NoReturn
from zoneinfo import ZoneInfo

import typer

from diskscape.cli.check import Verdict
from diskscape.cli.files import STANDARD_INPUT, opened, read_capture
from diskscape.cli.output import Output
from diskscape.core.assemble.build import assemble
from diskscape.core.limits.vm import vm_limits
from diskscape.core.model.host import Host
from diskscape.core.performance.load.episodes import find_episodes
from diskscape.core.performance.load.layout import load_layout
from diskscape.core.performance.load.verdict import verdict
from diskscape.core.performance.load.wording import period, told
from diskscape.core.sources.capture import Capture, UnusableCapture
from diskscape.core.sources.capture.text import printable
from diskscape.core.sources.evidence import read_evidence
from diskscape.core.sources.load.options import DateOrder, Options
from diskscape.core.sources.load.reading import read_recording
from diskscape.core.sources.load.tying import Tied, load_in, tie
from diskscape.core.sources.parsing import Unreadable

_TIMES = ["%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"]


def _time(name: str, help: str) -> object:
    return typer.Option(name, formats=_TIMES, metavar="TIME", help=help)


def io(
    capture: Annotated[Path, typer.Argument(help="The host: a folder, archive, support bundle or transcript.")],
    samples: Annotated[
        Path | None, typer.Argument(help="The recording; - reads one. Without it, those in the capture are read.")
    ] = None,
    output: Output = "text",
    since: Annotated[
        datetime | None, _time("--from", "Look only from this time on, such as '2026-03-02 02:00'.")
    ] = None,
    until: Annotated[datetime | None, _time("--to", "Look only up to this time.")] = None,
    time_zone: Annotated[
        str, typer.Option(help="The time zone for times that have none, such as Europe/Berlin.")
    ] = "UTC",
    date_order: Annotated[DateOrder | None, typer.Option(help="Whether 03/02/26 has its day or month first.")] = None,
    interval: Annotated[int | None, typer.Option(min=1, max=86_400, help="Seconds, for iostat without -t.")] = None,
    start: Annotated[datetime | None, _time("--start", "When an iostat without -t was started.")] = None,
) -> None:
    """Say when a host's load was at a limit.

    It reads iostat, sar -d, sadf -d, dated copies of /proc/diskstats and the sampler's file.
    Exits with 0 for no episode, 1 for some, and 3 for unusable input.

    \b
    Examples:
      diskscape io prddb01.tar.gz iostat.txt
      diskscape io prddb01/ sar.txt --time-zone Europe/Berlin --from "2026-03-02 02:00" --to "2026-03-02 03:00"
      diskscape io sosreport-prddb01.tar.xz --format json
    """
    zone = _zone(time_zone)
    host, tied = _read(capture, samples, Options(zone, date_order, interval, start))
    load, layout = tied.load, load_layout(host, vm_limits(host.vm, host.nvme))
    recorded = datetime.fromtimestamp(tied.period[0], UTC), datetime.fromtimestamp(tied.period[1], UTC)
    first, last = (
        given.replace(tzinfo=given.tzinfo or zone) if given else own
        for given, own in zip((since, until), recorded, strict=True)
    )
    if first >= last or first >= recorded[1] or last <= recorded[0]:
        _refuse(f"the period holds no samples; the recording is {period(*recorded, zone)} {recorded[1]:%Y}")
    episodes = [each for each in find_episodes(load, layout) if each.start < last and each.end > first]
    found = verdict(load, layout, first, last, episodes, zone)
    if output == "json":
        result = {"host": host.name, "start": first, "end": last, "verdict": asdict(found), "notes": tied.notes}
        print(json.dumps(result | {"episodes": list(map(asdict, episodes))}, default=_in_utc, indent=2))
    else:
        lines = [found.text]
        for number, each in enumerate(episodes, 1):
            # The verdict has already told the only episode.
            lines += ["", f"{number}. {told(each.start, each.end, each.headline, zone)}"] * (len(episodes) > 1)
            lines += [f"   {share:4.0%}  {key}" for key, share in each.shares.items()]
            lines += [f"   {advice}" for advice in each.advice]
        notes = [*(doubt for doubt in found.doubts if doubt not in found.text), *tied.notes]
        print("\n".join(map(printable, [*lines, *[""] * bool(notes), *notes])))
    sys.stdout.flush()
    raise Verdict("warning" if episodes else "ok")


def _read(capture: Path, samples: Path | None, options: Options) -> tuple[Host, Tied]:
    if capture == samples == STANDARD_INPUT:
        _refuse("only one of the capture and the samples can come from standard input")
    try:
        files = read_capture(capture)
        if not files.packed_at:
            # Without the time of the capture, its uptime does not tell when the host started.
            files = replace(files, files={name: text for name, text in files.files.items() if name != "uptime.txt"})
        host = _host(files)
        if samples:
            with opened(samples) as file:
                return host, tie(read_recording(file, options.for_file(samples.name)), host, files)
    except UnusableCapture as error:
        _refuse(str(error))
    except Unreadable as error:
        _refuse(f"{'standard input' if samples == STANDARD_INPUT else samples} cannot be used: {error}")
    except OSError as error:
        _refuse(f"{samples} cannot be read: {error.strerror or error}")
    if not (tied := load_in(files, host, options)).load:
        _refuse(" ".join([f"{capture} holds no load that can be used; give a recording as well.", *tied.notes]))
    return host, tied


def _host(files: Capture) -> Host:
    host = assemble(read_evidence(files), datetime.now(UTC))
    if not host.volumes:
        raise UnusableCapture("the capture shows no volumes; `diskscape check` says what it lacks")
    return host


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        _refuse(f"{name} is not a time zone; give one such as Europe/Berlin")


def _in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def _refuse(why: str) -> NoReturn:
    print(f"diskscape: {printable(why)}", file=sys.stderr)
    raise Verdict("unknown")
