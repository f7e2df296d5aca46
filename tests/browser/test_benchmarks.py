from playwright.sync_api import expect

from diskscape.demo.benchmarks import MadeUpRun
from tests.browser.support import click, follow, row

DATA = "/sybase/GTP/sapdata_1"


def test_three_p40_lead_from_before_and_after_to_the_limit_and_its_evidence(admin):
    follow(admin, "Benchmarks")
    admin.get_by_role("link", name=DATA).first.click()
    comparison = admin.get_by_role("table", name="Before and after")
    expect(comparison.get_by_role("row", name="IOPS 16,310 22,440 +38%")).to_be_visible()
    expect(admin.get_by_role("region", name="Trend").locator(".recharts-line-dot")).to_have_count(8)

    comparison.get_by_role("link", name="It reached the VM's cached IOPS limit").click()
    expect(admin.get_by_role("region", name="Throughput")).to_contain_text("128 MB/s ◂ reached")
    expect(admin.get_by_role("region", name="What would help")).to_contain_text("Standard_E16s_v3")

    follow(admin, "Evidence page")
    admin.emulate_media(media="print")
    expect(admin.get_by_role("region", name="Raw output")).to_contain_text("Example data")
    expect(admin.get_by_role("button", name="Print")).to_be_hidden()


def test_the_planner_starts_from_a_volume_and_follows_each_change(signed_in, demo):
    signed_in.goto(f"{demo.url}/benchmarks/planner")
    signed_in.get_by_role("combobox", name="Host", exact=True).fill("gtp")
    signed_in.get_by_role("option", name="gtpdb01").click()
    signed_in.get_by_label("Volume", exact=True).select_option(DATA)
    planned = signed_in.get_by_role("region", name="Planned")
    expect(planned).to_contain_text("256 MB/s, no change")

    signed_in.get_by_label("Cache setting").select_option("None")
    expect(planned).to_contain_text("369 MB/s, 44% more")
    signed_in.get_by_label("Disks", exact=True).fill("2")

    expect(signed_in.get_by_role("region", name="Add it as /sybase/GTP/sapdata_2")).to_contain_text("lvcreate -i 2")

    signed_in.goto(f"{signed_in.url}&vm_size=Standard_X9_v9")
    expect(planned).to_contain_text("At most")
    expect(planned).not_to_contain_text("%")


def test_an_upload_stays_text_and_can_be_removed(signed_in, demo):
    markup = "<img src=x onerror=alert(1)>"
    output = f"{markup}\n{MadeUpRun('iops', 'randread', 8, 490).output}"
    signed_in.goto(f"{demo.url}/benchmarks?q=gtp")
    signed_in.get_by_role("link", name=DATA).first.click()
    expect(signed_in.get_by_role("heading", name=f"Benchmarks of {DATA}")).to_be_visible()
    click(signed_in, "Add a run")
    signed_in.get_by_label("Volume", exact=True).select_option("/sybase/GTP")
    signed_in.locator("input[type=file]").set_input_files(
        {"name": "run.txt", "mimeType": "text/plain", "buffer": output.encode("utf-16")}
    )
    signed_in.get_by_label("Job file").fill("directory=/tmp")
    click(signed_in, "Store and explain")
    expect(signed_in.get_by_role("dialog")).to_contain_text("it tested /tmp, which is not on /sybase/GTP")
    signed_in.get_by_label("I confirm that it ran on this volume").check()
    click(signed_in, "Store and explain")

    expect(signed_in.get_by_role("region", name="Explanation")).to_contain_text("It reached the disks' IOPS limit.")
    expect(row(signed_in, "gtpdb01-disk01")).to_contain_text("P10")
    expect(signed_in.locator("pre").last).to_contain_text(markup)

    click(signed_in, "Remove")
    click(signed_in, "Remove run")
    expect(signed_in.get_by_text("This volume has no benchmark yet")).to_be_visible()


def test_a_paste_is_explained_or_refused_with_the_cause(signed_in, demo):
    signed_in.goto(f"{demo.url}/benchmarks?tab=explain")
    signed_in.get_by_text("Disks that I describe").click()
    signed_in.get_by_label("Disks", exact=True).fill("3xP40")
    for text, answer in (("hello", "cannot be read"), (MadeUpRun("a", "read", 128, 1020).output, "Standard_E8s_v3")):
        signed_in.get_by_label("Output of fio or dd").fill(text)
        click(signed_in, "Explain")
        expect(signed_in.get_by_role("main")).to_contain_text(answer)

    signed_in.get_by_label("Disks", exact=True).fill("2xP40")
    expect(signed_in.get_by_role("region", name="Explanation")).to_have_count(0)
