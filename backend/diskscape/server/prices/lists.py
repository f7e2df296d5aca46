"""Tells which prices are in force."""

from dataclasses import replace
from datetime import timedelta

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.model.prices import Prices
from diskscape.server.db.cost import PriceList
from diskscape.server.runtime import Runtime

PRICES = TypeAdapter(Prices)
_OLD_AFTER = timedelta(days=3)


def in_force(db: Session, runtime: Runtime) -> Prices | None:
    """Lists are never mixed, so every figure has one source and one currency."""
    lists = select(PriceList.prices, PriceList.error).where(PriceList.prices.is_not(None))
    if (row := db.execute(lists.order_by(PriceList.kind != "upload").limit(1)).first()) is None:
        return runtime.demo_prices
    prices = PRICES.validate_python(row.prices)
    if row.error:
        return replace(prices, warning="The latest attempt to renew them failed.")
    if prices.source == "azure" and runtime.now().date() - prices.date > _OLD_AFTER:
        return replace(prices, warning="They have not been renewed since.")
    return prices
