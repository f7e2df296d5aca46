from playwright.sync_api import expect

from tests.browser.support import click, follow, row


def test_coverage_leads_to_the_host_that_most_needs_an_agent_and_to_its_sign(signed_in, demo):
    signed_in.goto(f"{demo.url}/coverage")
    first = signed_in.get_by_role("row").nth(1)
    expect(first).to_contain_text("suspected finding")
    expect(row(signed_in, "smpsql01")).to_contain_text("does not run on Windows")

    follow(first.get_by_role("cell").last, "lwpdb01")
    expect(signed_in.get_by_text("Azure Center for SAP solutions lists it under LWP.")).to_be_visible()


def test_vms_with_no_sign_are_ignored_together_and_restored(signed_in, demo):
    signed_in.goto(f"{demo.url}/coverage?tab=unsigned&q=rg-ep1")
    expect(row(signed_in, "ep1jump")).to_be_visible()
    signed_in.get_by_label("Select all on this page").check()
    click(signed_in, "Ignore")
    click(signed_in.get_by_role("dialog"), "Ignore")
    expect(signed_in.get_by_text("Saved for 2 VMs.")).to_be_visible()

    signed_in.get_by_role("tab", name="Ignored (2)").click()
    for name in ("ep1backup", "ep1jump"):
        signed_in.get_by_label(f"Select {name}").check()
    click(signed_in, "Stop ignoring")
    click(signed_in.get_by_role("dialog"), "Stop ignoring")
    expect(signed_in.get_by_text("There are no VMs in this list")).to_be_visible()
