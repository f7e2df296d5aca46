"""Shows, uploads and removes prices."""

from diskscape.core.performance.wording import sentence
from diskscape.core.sources.capture import UnusableCapture
from diskscape.core.sources.prices import read_prices
from diskscape.server.accounts.auth import Caller
from diskscape.server.db.audit import audit
from diskscape.server.db.cost import PriceList
from diskscape.server.db.engine import lock
from diskscape.server.errors import Invalid
from diskscape.server.prices.lists import PRICES, in_force
from diskscape.server.prices.schemas import PriceListOut, PricesOut


def get_prices(caller: Caller) -> PricesOut:
    with caller.reading() as db:
        prices, is_uploaded = in_force(db, caller.runtime), db.get(PriceList, "upload") is not None
        reads_azure = caller.settings.prices_url is not None
        fetched = db.get(PriceList, "azure") if reads_azure and not is_uploaded else None
        return PricesOut(
            in_force=PriceListOut.model_validate(prices) if prices else None,
            count=sum(map(len, prices.monthly.values())) if prices else 0,
            is_uploaded=is_uploaded,
            reads_azure=reads_azure,
            asked_at=fetched.asked_at if fetched else None,
            error=fetched.error if fetched else None,
        )


def upload_prices(caller: Caller, data: bytes) -> PricesOut:
    try:
        prices = read_prices(data, caller.now.date(), caller.now.date())
    except UnusableCapture as error:
        raise Invalid(sentence(str(error))) from None
    with caller.transaction() as db:
        lock(db, "prices")
        db.merge(PriceList(kind="upload", prices=PRICES.dump_python(prices, mode="json")))
        audit(db, caller, "prices.upload", "prices", after={"origin": prices.origin, "currency": prices.currency})
    return get_prices(caller)


def remove_prices(caller: Caller) -> None:
    with caller.transaction() as db:
        lock(db, "prices")
        if row := db.get(PriceList, "upload"):
            audit(db, caller, "prices.remove", "prices", before={"origin": PRICES.validate_python(row.prices).origin})
            db.delete(row)
