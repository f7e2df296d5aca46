import re

from playwright.sync_api import expect

from tests.browser.support import follow, row


def test_last_months_report_is_read_and_downloaded(signed_in, demo):
    signed_in.goto(demo.url)
    follow(signed_in, "Monthly report")
    expect(signed_in.get_by_text("The month is not over.")).to_be_visible()
    signed_in.get_by_label("Month", exact=True).select_option(index=1)
    expect(signed_in.get_by_text("This report shows how things stood at the end of")).to_be_visible()
    expect(row(signed_in, "Healthy systems").locator("strong")).not_to_have_text(re.compile("^0 of"))

    with signed_in.expect_download() as download:
        follow(signed_in, "Download PDF")
    assert download.value.path().read_bytes().startswith(b"%PDF")
