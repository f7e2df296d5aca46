from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from diskscape.demo import outputs
from tests.browser.support import call, choose_password, click, follow, row, sign_in
from tests.diskscape.server.test_report_dates import with_manifest
from tests.support.judging import ase, cached
from tests.support.waiting import wait_for


def test_a_systems_page_shows_its_windows_and_its_copy_which_is_then_moved(empty_site, page, tmp_path):
    now = datetime.now(UTC)
    page.goto(empty_site.url)
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")
    for machine in (ase(), cached(ase("sbxdb01", resource_group="rg-sandbox"), "ReadWrite", 6), ase("qasdb01", "QAS")):
        call(page, "POST", "/reports", outputs.report(machine, now))
    wait_for(lambda: all(host["reported_at"] for host in call(page, "GET", "/hosts")["items"]))
    ids = {each["sid"]: each["id"] for each in call(page, "GET", "/systems")["items"]}
    tomorrow, later = ((now + timedelta(days=days)).isoformat() for days in (1, 2))
    call(page, "POST", "/alerts/windows", {"system_id": ids["PRD"], "ends_at": tomorrow, "reason": "Kernel patch"})
    call(page, "POST", "/alerts/windows", {"system_id": ids["QAS"], "ends_at": tomorrow, "reason": "Refresh"})
    call(page, "POST", "/alerts/windows", {"starts_at": tomorrow, "ends_at": later, "reason": "Network work"})

    page.goto(empty_site.url)
    expect(row(page, "PRD")).to_contain_text("Possible system copy")
    follow(row(page, "PRD"), "PRD")
    main = page.get_by_role("main")
    for text in ("In maintenance.", "Kernel patch", "Maintenance is planned.", "sbxdb01 looks like a system copy"):
        expect(main).to_contain_text(text)
    expect(main).not_to_contain_text("Reason: Refresh")

    click(page, "Move host")
    page.get_by_role("dialog").get_by_label("Landscape", exact=True).fill("sandbox")
    click(page, "Move")
    expect(main).not_to_contain_text("sbxdb01")

    page.goto(f"{empty_site.url}/hosts/import")
    (tmp_path / "old.tar.gz").write_bytes(with_manifest(outputs.capture(ase()), now - timedelta(days=60)))
    page.locator("input[type=file]").set_input_files(tmp_path / "old.tar.gz")
    expect(main).to_contain_text("prddb01 has newer evidence than this capture")
