"""Reads the Azure Retail Prices API, which needs no credential and gets none."""

import json
from collections.abc import Callable, Iterable, Iterator

import httpx2

from diskscape.core.model.prices import PRODUCTS
from diskscape.core.sources.parsing import Json
from diskscape.core.sources.prices import LARGEST_FILE
from diskscape.core.sources.prices.retail import items_in
from diskscape.server.settings import Settings
from diskscape.server.settings.addresses import http_options

# A region has a few hundred rows, and a page holds up to 1,000.
_MOST_PAGES = 50


class NoPrices(Exception):
    """The message says why."""


def items_of(url: str, settings: Settings, regions: Iterable[str], meanwhile: Callable[[], None]) -> Iterator[Json]:
    products = " or ".join(f"productName eq '{each}'" for each in PRODUCTS)
    try:
        with httpx2.Client(**http_options(url, settings.azure_ca_file)) as client:
            for region in regions:
                wanted = f"priceType eq 'Consumption' and armRegionName eq '{region}' and ({products})"
                query = {"currencyCode": f"'{settings.azure_prices_currency}'", "$filter": wanted}
                yield from _pages(client, httpx2.URL(url, params=query), meanwhile)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise NoPrices(f"the price service could not be reached ({type(error).__name__})") from None


def _pages(client: httpx2.Client, first: httpx2.URL, meanwhile: Callable[[], None]) -> Iterator[Json]:
    url = first
    for _ in range(_MOST_PAGES):
        page = _page(client, url, meanwhile)
        yield from items_in(page)
        if not (link := page.get("NextPageLink")):
            return
        url = httpx2.URL(str(link))
        if (url.scheme, url.userinfo, url.host, url.port) != (first.scheme, b"", first.host, first.port):
            raise NoPrices("the link to the next page leads to another host, and was not followed")
    raise NoPrices(f"the answer for one region has more than {_MOST_PAGES} pages")


def _page(client: httpx2.Client, url: httpx2.URL, meanwhile: Callable[[], None]) -> Json:
    body = bytearray()
    with client.stream("GET", url) as answer:
        if answer.status_code != httpx2.codes.OK:
            raise NoPrices(f"the price service answered with status {answer.status_code}")
        for chunk in answer.iter_bytes():
            meanwhile()
            body += chunk
            if len(body) > LARGEST_FILE:
                raise NoPrices(f"a page of the answer is larger than {LARGEST_FILE >> 20} MiB")
    try:
        page = json.loads(body)
    except (ValueError, RecursionError):
        page = None
    if not isinstance(page, dict):
        raise NoPrices("the answer is cut off, or is not that of the price service")
    return page
