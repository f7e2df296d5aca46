"""Made-up prices, in the form in which the Retail Prices API answers."""

import json
from datetime import date

from diskscape.core.sources.prices import read_prices

TODAY = date(2026, 3, 2)
PREMIUM = {"P6": 10, "P10": 20, "P15": 40, "P20": 80, "P30": 150, "P40": 300}


def item(meter, price, product="Premium SSD Managed Disks", unit="1/Month", **other):
    row = {"meterName": meter, "retailPrice": price, "productName": product, "unitOfMeasure": unit}
    usual = {"currencyCode": "USD", "armRegionName": "westeurope", "type": "Consumption", "tierMinimumUnits": 0}
    return row | usual | {"effectiveStartDate": "2026-01-01T00:00:00Z"} | other


def items():
    v2, ultra, netapp = "Azure Premium SSD v2", "Ultra Disks", "Azure NetApp Files"
    return [
        *(item(f"{tier} LRS Disk", price) for tier, price in PREMIUM.items()),
        item("P30 ZRS Disk", 225),
        item("P30 LRS Disk Mount", 7),
        item("LRS Burst Enablement", 25),
        item("E30 LRS Disk", 75, "Standard SSD Managed Disks"),
        item("S30 LRS Disk", 40, "Standard HDD Managed Disks"),
        item("Premium LRS Provisioned Capacity", 0.00011, v2, "1 GiB/Hour"),
        item("Premium LRS Provisioned IOPS", 0, v2, "1/Hour"),
        item("Premium LRS Provisioned IOPS", 0.000007, v2, "1/Hour", tierMinimumUnits=3000),
        item("Premium LRS Provisioned Throughput (MBps)", 0.000055, v2, "1/Hour", tierMinimumUnits=125),
        item("Premium LRS Provisioned Throughput (MBps)", 0, v2, "1/Hour"),
        item("Ultra LRS Provisioned Capacity", 0.0002, ultra, "1 GiB/Hour"),
        item("Ultra LRS Provisioned IOPS", 0.0001, ultra, "1/Hour"),
        item("Ultra LRS Provisioned Throughput (MBps)", 0.0005, ultra, "1/Hour"),
        item("Ultra Capacity", 0.0005, netapp, "1 GiB/Hour"),
        item("Flexible Service Level Capacity", 0.0001, netapp, "1 GiB/Hour"),
        item("Flexible Service Level Throughput MiBps", 0.002, netapp, "1/Hour"),
        item("Premium LRS Provisioned", 0.25, "Premium Files", "1 GB/Month"),
    ]


def answer(rows, link=None):
    return json.dumps({"BillingCurrency": "USD", "Items": rows, "NextPageLink": link, "Count": len(rows)})


def read(text, encoding="utf-8"):
    return read_prices(text.encode(encoding), TODAY, TODAY)


PRICES = read(answer(items()))
