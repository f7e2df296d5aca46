"""`diskscape explain`: says what bound a benchmark."""

import json
import math
import sys
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from diskscape.cli.files import read_text
from diskscape.cli.output import Output
from diskscape.core.model.run import Run
from diskscape.core.performance import explanation
from diskscape.core.performance.described import Description, layout_described, typed_run
from diskscape.core.performance.layout import BadLayout
from diskscape.core.performance.wording import limit_name, rate
from diskscape.core.sources.benchmarks.reading import read_runs
from diskscape.core.sources.capture import UnusableCapture
from diskscape.core.sources.parsing import Unreadable, as_bytes

_WIDTH = 100
_MOST = 10**9


def _limit(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(min=1, max=_MOST, help=help)
    return option


def explain(
    disks: Annotated[str, typer.Option(help="The stripe set, such as 3xP40, 2xP30+1xP40, 2xPremiumV2 or 1xUltra.")],
    file: Annotated[Path | None, typer.Argument(help="The output of fio or dd, or - for standard input.")] = None,
    caching: Annotated[str | None, typer.Option(help="None, ReadOnly or ReadWrite.")] = None,
    vm_size: Annotated[str | None, typer.Option(help="Such as Standard_E8s_v3. Without it only disks count.")] = None,
    iops: Annotated[float | None, typer.Option(help="The measured IOPS, in place of a file.")] = None,
    block_size: Annotated[str | None, typer.Option(help="The size of each of those I/Os, such as 64k.")] = None,
    read_percent: Annotated[int, typer.Option(min=0, max=100, help="The share of them that were reads.")] = 100,
    stripe_size: Annotated[str | None, typer.Option(help="Such as 64k. Larger requests are split.")] = None,
    disk_iops: Annotated[int | None, _limit("The IOPS limit of each disk.")] = None,
    disk_mbps: Annotated[int | None, _limit("The MB/s limit of each disk.")] = None,
    vm_iops: Annotated[int | None, _limit("The VM's uncached IOPS limit.")] = None,
    vm_mbps: Annotated[int | None, _limit("The VM's uncached MB/s limit.")] = None,
    vm_cached_iops: Annotated[int | None, _limit("The VM's cached IOPS limit.")] = None,
    vm_cached_mbps: Annotated[int | None, _limit("The VM's cached MB/s limit.")] = None,
    nvme: Annotated[bool, typer.Option("--nvme", help="The VM has an NVMe disk controller.")] = False,
    write_accelerator: Annotated[
        bool, typer.Option("--write-accelerator", help="The disks have Write Accelerator.")
    ] = False,
    bursting: Annotated[bool, typer.Option("--bursting", help="The disks have on-demand bursting.")] = False,
    run: Annotated[int | None, typer.Option(min=1, help="Which of the file's runs. The default is the last.")] = None,
    output: Output = "text",
) -> None:
    """Say what limited a benchmark, from its output or from typed figures.

    Exits with 0 whatever the result, and with 1 if the file cannot be read.

    \b
    Examples:
      diskscape explain fio.json --disks 3xP40 --caching ReadOnly --vm-size Standard_E32ds_v5
      diskscape explain --disks 2xP30 --iops 6100 --block-size 64k --format json
    """
    if file and (iops is not None or block_size):
        raise typer.BadParameter("give either a file or --iops with --block-size, not both")
    measured = _from_file(file, run) if file else _from_figures(iops, block_size, read_percent)
    given = Description(
        disks=disks,
        caching=caching,
        vm_size=vm_size,
        stripe_size=_size(stripe_size, "--stripe-size") if stripe_size else None,
        nvme=nvme or measured.is_on_nvme,
        write_accelerator=write_accelerator,
        bursting=bursting,
        disk_iops=disk_iops,
        disk_mbps=disk_mbps,
        vm_iops=vm_iops,
        vm_mbps=vm_mbps,
        vm_cached_iops=vm_cached_iops,
        vm_cached_mbps=vm_cached_mbps,
    )
    try:
        layout = layout_described(given)
    except BadLayout as error:
        raise typer.BadParameter(str(error)) from None
    if caching and caching.lower() != "none" and not layout.is_cached:
        print("diskscape: these disks cannot be cached, so the setting None is assumed", file=sys.stderr)
    explained = explanation.explain(measured, layout)
    if output == "json":
        print(json.dumps({**asdict(explained), "run": asdict(measured)}, indent=2, default=str))
    else:
        _print(explained)


def _size(text: str, option: str) -> int:
    size = as_bytes(text)
    if not size or not 512 <= size <= 1 << 30:
        raise typer.BadParameter("give a size from 512 bytes to 1g, such as 8k or 1m", param_hint=option)
    return size


def _from_figures(iops: float | None, block_size: str | None, read_percent: int) -> Run:
    if iops is None or block_size is None:
        raise typer.BadParameter("give a file with the output of fio or dd, or both --iops and --block-size")
    if not (math.isfinite(iops) and 0 < iops <= _MOST):
        raise typer.BadParameter(f"it must be above 0 and at most {_MOST:,}", param_hint="--iops")
    return typed_run(iops, _size(block_size, "--block-size"), read_percent / 100)


def _from_file(file: Path, number: int | None) -> Run:
    try:
        parsed = read_runs(read_text(file))
    except UnusableCapture as error:
        sys.exit(f"diskscape: {error}")
    except Unreadable as error:
        sys.exit(f"diskscape: {file} is unreadable: {error}")
    runs = parsed.records
    if number and number > len(runs):
        raise typer.BadParameter(f"{file} holds only {len(runs)}", param_hint="--run")
    remarks = [f"it holds {len(runs)} runs; this is the last, and --run picks another"] * (len(runs) > 1 and not number)
    for remark in (*parsed.problems, *remarks):
        print(f"diskscape: {file}: {remark}", file=sys.stderr)
    return runs[(number or 0) - 1]


def _print(explained: explanation.Explanation) -> None:
    print(f"{explained.workload} on {explained.layout}: {explained.verdict}{' (distorted)' * explained.spoilt}\n")
    print(textwrap.fill(" ".join([explained.headline, *explained.sentences]), _WIDTH))
    if explained.gauges:
        print("\nLimits")
    for gauge in explained.gauges:
        name = limit_name(gauge.scope, gauge.metric, gauge.burst).removeprefix("the ").removesuffix(" limit")
        mark = "  <- at this limit" * gauge.reached
        print(f"  {name:<32}{rate(gauge.metric, gauge.limit):>14}{gauge.ratio:>8.0%}{mark}")
    sections = {
        "What distorts this test": [caveat.text for caveat in explained.caveats if caveat.spoils],
        "Worth knowing": [caveat.text for caveat in explained.caveats if not caveat.spoils],
        "What would help": [f"{each.change}: {each.text}" for each in explained.remedies if each.helps],
        "What would not": [f"{each.change}: {each.text}" for each in explained.remedies if not each.helps],
    }
    for title, items in sections.items():
        if items:
            print(f"\n{title}")
        for item in items:
            print(textwrap.fill(item, _WIDTH, initial_indent="  - ", subsequent_indent="    "))
