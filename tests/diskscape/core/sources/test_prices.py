import json
import random
from contextlib import suppress

import pytest

from diskscape.core.sources.capture import UnusableCapture
from tests.support.prices import PRICES, answer, item, items, read

P30, CAPACITY = "P30 LRS Disk", "Premium LRS Provisioned Capacity"
TABLE = f"Meter,Price,Unit,Currency,Discount\n{P30},1234.5,1/Month,EUR,10%\n{CAPACITY},0.0001,1 GiB/Hour,EUR,10%\n"


def test_rows_that_only_look_like_the_price_are_passed_over():
    others = [
        {"type": "Reservation"},
        {"productName": "Premium Page Blob"},
        {"armRegionName": "eastus"},
        {"effectiveStartDate": "2020-01-01T00:00:00Z"},
        {"effectiveStartDate": "2027-01-01T00:00:00Z"},
    ]
    decoys = [item(P30, 7777) | each for each in others]

    assert read(answer([*decoys, item("P30 Disks", 150), *decoys])).of("westeurope", P30) == 150


@pytest.mark.parametrize("rows", [[item(P30, 0)], [item(P30, 1), item(P30, 2)], [item(P30, 1, unit="10K")]])
def test_a_price_that_is_in_doubt_is_no_price(rows):
    assert read(answer([item("P40 LRS Disk", 1), *rows])).of("westeurope", P30) is None


def test_pages_may_be_saved_one_after_another_or_as_a_list():
    first, second = answer(items()[:5], "https://127.0.0.1/next"), answer(items()[5:])

    assert read(f"{first}\r\n{second}", "utf-16") == read(f"[{first},{second}]") == read(json.dumps(items())) == PRICES
    assert read(f"[root@db ~]# curl a\n{first}[root@db ~]# curl b\n{second}[root@db ~]# ") == PRICES
    assert "further pages" in read(first).origin


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TABLE, "utf-8"),
        (TABLE.replace("\n", "\r\n"), "utf-8-sig"),
        (TABLE.replace(",", "\t"), "utf-16"),
        ("sep=;\nOur prices;;\n\n" + TABLE.replace(",", ";").replace(".", ",") + ";;;;\nTotal;3\n", "utf-8"),
        (TABLE.replace(",", ";").replace("1234.5", "1.234,50\u00a0€").replace("0.0001", "1,00E-04"), "cp1252"),
        (TABLE.replace("1234.5", '"1,234.50"').replace(P30, " p30 ").replace("1/Month", ""), "utf-8"),
        (f"Discount %,Meter name,Price (EUR),Unit\n10,P30,1234.5,month\n10,{CAPACITY},0.073,GiB/month", "utf-8"),
        (f"Meter;Price;Unit;Our discount\nP30;1234,5 €;;10%\n{CAPACITY};0,0001 €;hour;10%", "utf-8"),
        (f"Meter,Price in EUR per month,EA discount (%)\nP30,1234.5,10\n{CAPACITY},0.073,10", "utf-8"),
        (f"Meter,Price [EUR/hour],Unit,Discount\nP30,1234.5,month,10\n{CAPACITY},0.0001,,10", "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, encoding):
    prices = read(text, encoding)

    assert prices.monthly[""] == pytest.approx({P30: 1111.05, CAPACITY: 0.0657})
    assert (prices.currency, prices.origin) == (
        "EUR",
        "Prices from your own table of 2026-03-02, less a discount of 10%.",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Meter;Price;Currency\nP30;1.234;EUR", 'line 2 has the price "1.234"'),
        ("Meter,Currency,Price\nP30,EUR,12,5", "more cells"),
        (TABLE.replace("EUR", "USD", 1), "several currencies"),
        (TABLE.replace("EUR", ""), "currency is not named"),
        (TABLE.replace("10%", "0.1"), "write it as in 15%"),
        (TABLE.replace("1 GiB/Hour", ""), "line 3 has the unit"),
        (TABLE.replace("1234.5", "-1"), "not a number"),
        (TABLE + "P30,1,,EUR", "another price"),
        ("Discount;15%\nMeter;Price (EUR)\nP30;100", "line 1 names a discount"),
        ("Meter;Price (EUR)\nP30;100\nDiscount;15", "line 3 names a discount"),
        ("Meter;Price (EUR per year)\nP30;100", 'the unit "per year"'),
        (answer([item(P30, 1), item("P40 LRS Disk", 1, currencyCode="EUR")]), "several currencies"),
        ("Meter;Redundancy;Price (EUR)\nP30 LRS Disk;ZRS;100", "its meter names another one"),
        ("Meter;Zone-redundant;Price (EUR)\nP30;yes;100", "neither LRS nor ZRS"),
        (answer([]), "holds no price"),
        (answer(items())[:200], "cut off"),
        ("PK\x03\x04", "save the sheet"),
        ("", "neither"),
    ],
)
def test_what_is_ambiguous_or_damaged_is_refused_with_its_cause(text, cause):
    with pytest.raises(UnusableCapture, match=cause):
        read(text)


@pytest.mark.parametrize("price", ["₹ 5.50", "5,50 kr", "R$ 5,50"])
def test_a_row_holds_for_its_own_location_whatever_sign_its_currency_has(price):
    assert read(f"Meter;Location;Price;Currency\nP30;East US;{price};XTS").monthly == {"eastus": {P30: 5.5}}


@pytest.mark.parametrize(("local", "zonal"), [("LRS", "zrs"), ("Locally redundant", "Zone-redundant"), ("", "ZRS")])
def test_a_column_may_name_the_redundancy(local, zonal):
    prices = read(f"Meter;Redundancy;Price (EUR)\nP30;{local};100\nP30;{zonal};150\nP40;{zonal};300")

    assert prices.monthly[""] == {P30: 100, "P30 ZRS Disk": 150, "P40 ZRS Disk": 300}


def test_a_damaged_file_is_refused_or_gives_finite_prices():
    chance = random.Random(18)
    for text in [TABLE, answer(items()[:2])] * 300:
        at = chance.randrange(len(text))
        damaged = text[:at] + chance.choice([*'",;.-e9\n\0[{²', "NaN", "e999"]) + text[at + chance.randrange(3) :]
        with suppress(UnusableCapture):
            assert all(0 <= price < 1e15 for each in read(damaged).monthly.values() for price in each.values())
