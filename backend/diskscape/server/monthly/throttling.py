"""How long hosts were held at a limit in a month, and how much of the month has samples at all."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, time

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.core.model.wording import counted
from diskscape.core.performance.load.wording import length
from diskscape.server.db.hosts import Host
from diskscape.server.db.load import LoadBlock, LoadEpisode
from diskscape.server.load.blocks import HOURS
from diskscape.server.monthly.months import Month
from diskscape.server.monthly.schemas import SectionOut, row, section

_Host = tuple[int, str]


@dataclass(frozen=True)
class Throttling:
    days: dict[int, int]
    """On how many days each host has samples."""
    seconds: Counter[_Host]
    episodes: Counter[_Host]

    @property
    def measured(self) -> int:
        return len({*self.days, *(host_id for host_id, _ in self.seconds)})

    @property
    def figure(self) -> str:
        return f"{len(self.seconds)} of {self.measured} measured" if self.measured else "Not measured"

    def section(self, hosts: int, days: int) -> SectionOut:
        summary = "Throttling was not measured: Diskscape has no load samples for this month."
        if self.measured:
            average = max(round(sum(self.days.values()) / self.measured), 1)
            summary = (
                f"The samples show throttling on {counted(len(self.seconds), 'host')}. There are samples for "
                f"{self.measured} of {counted(max(hosts, self.measured), 'host')}, on average for {average} of "
                f"{counted(max(days, average), 'day')}. Any other host or time was not measured. Throttling can also "
                "go unseen where a limit is not known or the samples are too coarse."
            )
        rows = [
            row(
                f"/hosts/{host[0]}?tab=load",
                host[1],
                length(seconds),
                str(self.episodes[host]),
                str(self.days.get(host[0], 1)),
            )
            for host, seconds in self.seconds.most_common()
        ]
        return section(
            "throttling", "Throttling", summary, ("Host", "Time at a limit", "Episodes", "Days with samples"), rows
        )


def throttling_in(db: Session, landscape_id: int, month: Month, end: datetime) -> Throttling:
    here = Host.landscape_id == landscape_id
    # Samples are kept by UTC day.
    since, until = (int(datetime.combine(each.first, time(), UTC).timestamp()) for each in (month, month.next))
    days = select(Host.id, func.count()).join(LoadBlock).where(here, LoadBlock.step == HOURS.step).group_by(Host.id)
    days = days.where(LoadBlock.start >= since, LoadBlock.start < until)
    found, reached = Throttling(dict(db.execute(days).all()), Counter(), Counter()), dict[int, datetime]()
    episodes = select(Host.id, Host.name, LoadEpisode.started_at, LoadEpisode.ended_at).join(LoadEpisode)
    episodes = episodes.where(here, LoadEpisode.ended_at > month.start, LoadEpisode.started_at < end)
    for host_id, name, started_at, ended_at in db.execute(episodes.order_by(LoadEpisode.started_at, Host.id)):
        # Episodes of different disks may overlap, and such time counts once.
        start = max(started_at, reached.get(host_id, month.start))
        reached[host_id] = max(start, min(ended_at, end))
        found.seconds[host_id, name] += round((reached[host_id] - start).total_seconds())
        found.episodes[host_id, name] += 1
    return found
