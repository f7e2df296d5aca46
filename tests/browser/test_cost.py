from playwright.sync_api import expect


def test_the_demo_shows_its_cost_with_prices_that_say_they_are_made_up(signed_in, demo):
    signed_in.goto(f"{demo.url}/cost")
    expect(signed_in.get_by_text("These prices are made up for the demo")).to_be_visible()
    signed_in.get_by_role("link", name="EP1", exact=True).click()
    expect(signed_in.get_by_role("table", name="Volumes of ep1db01")).to_contain_text("USD")

    signed_in.goto(f"{demo.url}/cost?tab=prices")
    table = {"name": "ours.csv", "mimeType": "text/csv", "buffer": b"Meter,Price\nP30,100"}
    signed_in.locator("input[type=file]").set_input_files(table)
    expect(signed_in.get_by_role("alert")).to_contain_text("their currency is not named")
