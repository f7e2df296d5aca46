"""Reads Azure's prices once a day, for the regions in use."""

import logging
import re
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.model.prices import Prices, region_named
from diskscape.core.sources.capture import UnusableCapture
from diskscape.core.sources.prices.retail import retail_prices
from diskscape.server.db.azure import UnattachedDisk
from diskscape.server.db.cost import HostBill, PriceList
from diskscape.server.db.engine import upsert
from diskscape.server.db.hosts import Host
from diskscape.server.db.owed import Work, owe
from diskscape.server.prices.client import NoPrices, items_of
from diskscape.server.prices.lists import PRICES
from diskscape.server.runtime import Job, Runtime
from diskscape.server.settings import Settings

log = logging.getLogger(__name__)

_LOOK_EVERY, _RETRY_AFTER, _RENEW_AFTER = timedelta(minutes=5), timedelta(hours=1), timedelta(days=1)
# A host's own metadata names its region, and that goes into a filter.
_REGION = re.compile(r"[a-z0-9]{1,40}")


def owe_due_prices(db: Session, settings: Settings, now: datetime) -> None:
    if not settings.prices_url:
        return
    db.execute(upsert(db, PriceList).values(kind="azure").on_conflict_do_nothing())
    row = db.get_one(PriceList, "azure")
    if not _has_passed(_LOOK_EVERY, row.looked_at, now) or db.get(PriceList, "upload") is not None:
        return
    regions, row.looked_at = _regions_in_use(db), now
    lacks_some = not regions <= set(row.regions)
    has_other_currency = row.prices and row.prices["currency"] != settings.azure_prices_currency
    pause = _RETRY_AFTER if row.error or has_other_currency else timedelta(0) if lacks_some else _RENEW_AFTER
    if regions and _has_passed(pause, row.asked_at, now):
        owe(db, Work.READ_PRICES, "azure", now)


def _has_passed(pause: timedelta, since: datetime | None, now: datetime) -> bool:
    """The clock may have been set back."""
    return since is None or abs(now - since) >= pause


def _regions_in_use(db: Session) -> set[str]:
    of_hosts = db.scalars(select(HostBill.regions).join(Host).where(Host.retired_at.is_(None)))
    unattached = map(region_named, db.scalars(select(UnattachedDisk.location).distinct()))
    return set(filter(_REGION.fullmatch, {*unattached, *(region for each in of_hosts for region in each)}))


def read_azure_prices(runtime: Runtime, job: Job) -> None:
    with runtime.reading() as db:
        regions, earlier = sorted(_regions_in_use(db)), db.get_one(PriceList, "azure").prices
    if not (regions and (url := runtime.settings.prices_url)):
        return
    prices: Prices | None = None
    try:
        prices = retail_prices(items_of(url, runtime.settings, regions, job.renew_lease), runtime.now().date())
        if lost := [each for each in regions if earlier and each in earlier["monthly"] and each not in prices.monthly]:
            raise NoPrices(f"the answer has no prices for {', '.join(lost)} any more")
        error = None
    except (NoPrices, UnusableCapture) as failure:
        log.warning("Azure's prices could not be read: %s", error := str(failure))
    with runtime.transaction() as db:
        row = db.get_one(PriceList, "azure")
        row.asked_at, row.error = runtime.now(), error
        if prices and not error:
            row.prices, row.regions = PRICES.dump_python(prices, mode="json"), regions
