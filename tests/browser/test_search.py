from playwright.sync_api import expect

from tests.browser.support import PHONE, call, click, follow

LOG = "/sybase/EP1/saplog_1"


def box(page):
    return page.get_by_role("combobox", name="Find a SID, host, mount or disk")


def hits(page):
    return page.get_by_role("listbox", name="Hits").get_by_role("option")


def find(page, text, shortcut="/"):
    """Enter follows the last letter at once, before any answer."""
    expect(box(page)).to_be_visible()
    page.keyboard.press(shortcut)
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_a_sid_a_host_a_mount_and_a_disk_are_reached_by_keyboard_alone(admin):
    title = admin.get_by_role("heading", level=1)
    find(admin, "ep1")
    expect(title).to_have_text("EP1")

    find(admin, "HDPDB01", shortcut="Control+k")
    expect(title).to_have_text("hdpdb01")

    find(admin, "ep1db01 saplog")
    expect(title).to_have_text("ep1db01")
    expect(admin.locator("[data-mount][aria-pressed=true]")).to_have_attribute("data-mount", LOG)

    [host] = call(admin, "GET", "/hosts?q=bwpdb")["items"]
    disks = call(admin, "GET", f"/hosts/{host['id']}")["topology"]["disks"]
    find(admin, next(disk["name"] for disk in disks if disk["lun"] == 37))
    expect(admin.locator("[data-disk=lun-37]")).to_have_attribute("aria-pressed", "true")
    expect(admin.locator("[data-disk=lun-37]")).to_be_in_viewport()


def test_the_arrows_choose_and_a_miss_leads_nowhere(admin, demo):
    find(admin, "no such thing")
    expect(admin.get_by_text("No SID, host, mount or disk matches")).to_be_visible()
    expect(admin).to_have_url(f"{demo.url}/")

    box(admin).fill("ep1")
    expect(hits(admin).first).to_have_attribute("data-combobox-selected", "true")
    admin.keyboard.press("ArrowDown")
    admin.keyboard.press("Enter")
    expect(admin.get_by_role("heading", level=1)).to_have_text("ep1app01")


def test_a_slash_stays_in_the_field_or_dialog_that_it_is_typed_in(admin):
    admin.get_by_role("searchbox").press_sequentially("/hana")
    expect(admin.get_by_role("searchbox")).to_have_value("/hana")

    follow(admin, "Benchmarks")
    click(admin, "Add a run")
    admin.get_by_role("dialog").get_by_role("button", name="Cancel").press("/")
    expect(admin.get_by_role("dialog").get_by_role("button", name="Cancel")).to_be_focused()


def test_a_hit_is_tapped_on_a_phone(admin):
    admin.set_viewport_size(PHONE)
    box(admin).fill(LOG)
    expect(hits(admin).first).to_be_in_viewport(ratio=1)
    hits(admin).first.click()
    expect(admin.get_by_role("heading", name=LOG, exact=True)).to_be_in_viewport()
