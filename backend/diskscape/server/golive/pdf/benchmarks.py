"""Each benchmark, with a chart of what was measured against each limit."""

from collections.abc import Iterator

from reportlab.lib.colors import HexColor, black
from reportlab.platypus import Flowable

from diskscape.core.performance.wording import rate
from diskscape.server.golive.pdf.wording import date_and_time
from diskscape.server.golive.schemas import Checklist, RecordedBenchmark, RecordedLimit
from diskscape.server.pdf.blocks import chapter, section, table
from diskscape.server.pdf.text import GREY, SMALL, SMALL_STRONG, STRONG, Text, fact

_SCOPES = {
    "disk": "Disks",
    "vm-uncached": "VM uncached",
    "vm-cached": "VM cached",
    "write-accelerator": "Write Accelerator",
}
_LIMIT_WIDTH, _LONGEST = 130, 1.2
_REACHED, _BELOW = HexColor("#1b3a5e"), HexColor("#a9b8c9")


class _Bar(Flowable):
    def __init__(self, limit: RecordedLimit) -> None:
        super().__init__()
        self._limit = limit
        self.width, self.height = _LIMIT_WIDTH * _LONGEST, 10

    def draw(self) -> None:
        canvas, share = self.canv, min(_share(self._limit), _LONGEST)
        canvas.setFillColor(_REACHED if self._limit.reached else _BELOW)
        canvas.rect(0, 1.5, _LIMIT_WIDTH * share, 7, stroke=0, fill=1)
        canvas.setStrokeColor(GREY)
        canvas.setLineWidth(0.4)
        canvas.rect(0, 1.5, _LIMIT_WIDTH, 7)
        canvas.setStrokeColor(black)
        canvas.setLineWidth(1.2)
        canvas.line(_LIMIT_WIDTH, -1, _LIMIT_WIDTH, 11)


def benchmarks(checklist: Checklist) -> Iterator[Flowable]:
    if not checklist.benchmarks:
        yield from chapter("Benchmarks", room=70)
        yield Text("This record holds no benchmark.", before=4)
        return
    yield from chapter(
        "Benchmarks",
        "Each bar shows the measured value as a percentage of one limit, and the vertical line is that limit. A dark "
        "bar has reached it. For this comparison, IOPS are counted as Azure counts them, after requests are split or "
        "merged.",
        room=330,
    )
    for run in checklist.benchmarks:
        yield from section(f"{run.host} {run.mount}", room=130 + 16 * len(run.limits))
        yield from _run(run)


def _run(run: RecordedBenchmark) -> Iterator[Flowable]:
    latency = f", mean latency {run.mean_latency_us / 1000:,.2f} ms" if run.mean_latency_us else ""
    yield fact("Result", run.headline, STRONG)
    yield fact("Measured", f"{rate('iops', run.iops)}, {rate('throughput', run.bytes_per_s)}{latency}")
    yield fact("Workload", f"{run.workload}; {date_and_time(run.ran_at)}")
    yield fact("Layout", run.layout)
    yield fact("Explanation", run.explanation.removeprefix(run.headline).strip() or run.headline)
    if run.limits:
        head = ["Limit", "Measured against it", "Share", "Measured", "Limit's value"]
        yield table(head, [135, 166, 68, 65, 70], [_row(limit) for limit in run.limits])
    else:
        yield fact("Limits", "None is known for this volume.")


def _row(limit: RecordedLimit) -> list[Flowable]:
    style, is_iops = SMALL_STRONG if limit.reached else SMALL, limit.metric == "iops"
    name = f"{_SCOPES.get(limit.scope, limit.scope)}, {'burst ' * limit.burst}{'IOPS' if is_iops else 'throughput'}"
    figures = (rate("iops" if is_iops else "throughput", value) for value in (limit.measured, limit.limit))
    share = f"{_share(limit):.0%}" + ", reached" * limit.reached
    return [Text(name, style), _Bar(limit), Text(share, style), *(Text(figure, style) for figure in figures)]


def _share(limit: RecordedLimit) -> float:
    return limit.measured / limit.limit
