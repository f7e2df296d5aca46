"""A host that is known from Azure alone."""

import json
import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from diskscape.demo import arm_bodies, outputs
from tests.browser.support import call, choose_password, click, sign_in
from tests.support.judging import ase, cached


def test_the_role_of_a_suspected_volume_is_confirmed_disk_by_disk(empty_site, page):
    page.goto(empty_site.url)
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")
    machine = cached(ase(), "ReadWrite", 6)
    for lun, name in {2: "data0", 3: "data1", 4: "data2", 5: "log0", 6: "log1"}.items():
        machine.lun(lun).azure_name = name
    vm = arm_bodies.vm(machine) | {"tags": {"SID": "PRD"}}
    body = outputs.report(machine, datetime.now(UTC)) | {"files": {"azure-vm.json": json.dumps(vm)}}
    page.goto(f"{empty_site.url}/hosts/{call(page, 'POST', '/reports', body)['host_id']}")
    log = page.locator('[data-mount="LUNs 5, 6"]')
    expect(log).to_contain_text(re.compile("suspected.*warning.*log.*suspected"))

    log.click()
    click(page, "Confirm or correct the role")
    page.get_by_role("checkbox", name="LUN 5").uncheck()
    page.get_by_role("combobox", name="Database").select_option("mssql")
    click(page, "Confirm role")

    expect(page.locator("[data-disk=lun-6]")).to_have_attribute("data-severity", "critical")
    expect(page.get_by_text("(prddb01-log1) is confirmed as SQL Server log")).to_be_visible()
