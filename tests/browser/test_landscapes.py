"""Managing landscapes, and the dashboard of someone who has only one."""

from playwright.sync_api import expect

from tests.browser.support import call, choose_password, click, row, sign_in


def test_landscapes_are_made_renamed_given_to_a_user_and_merged(signed_in, demo):
    page, dialog = signed_in, signed_in.get_by_role("dialog")
    call(page, "POST", "/landscapes", {"name": "south"})
    page.goto(f"{demo.url}/settings?tab=landscapes")
    click(page, "Add landscape")
    dialog.get_by_label("Name").fill("nord")
    click(dialog, "Create landscape")
    click(row(page, "nord"), "Rename")
    page.get_by_role("dialog", name="Rename nord").get_by_label("Name").fill("north")
    click(dialog, "Rename")
    expect(row(page, "north")).to_contain_text("nord")

    page.get_by_role("tab", name="Users").click()
    click(page, "Add user")
    dialog.get_by_label("User name").fill("northerner")
    dialog.get_by_label("Role").select_option("admin")
    dialog.get_by_label("All landscapes").uncheck()
    expect(dialog.get_by_role("button", name="Create user")).to_be_disabled()
    dialog.get_by_placeholder("Choose at least one").click()
    page.get_by_role("option", name="north", exact=True).click()
    dialog.get_by_label("Full name").click()
    with page.expect_response("**/api/v1/users") as created:
        click(dialog, "Create user")
    password = created.value.json()["temporary_password"]
    click(dialog, "Done")
    expect(row(page, "northerner").get_by_role("cell", name="north", exact=True)).to_be_visible()

    page.get_by_role("tab", name="Landscapes").click()
    click(row(page, "south"), "Merge")
    dialog.get_by_label("Merge into").select_option(label="north")
    expect(dialog).to_contain_text("The user northerner also gets what is now in south.")
    expect(dialog.get_by_role("button", name="Merge", exact=True)).to_be_disabled()
    dialog.get_by_role("checkbox").check()
    click(dialog, "Merge")
    expect(row(page, "north")).to_contain_text("nord, south")

    page.context.clear_cookies()
    page.goto(f"{demo.url}/settings?tab=users")
    sign_in(page, password, "northerner")
    choose_password(page, password, "a password of the north")
    expect(page.get_by_role("table", name="Users").get_by_role("row")).to_have_count(2)
    expect(page.get_by_role("tab", name="Landscapes")).to_have_count(0)
