from playwright.sync_api import expect

from tests.support.forked import ForkedInstallation
from tests.support.waiting import wait_for


def open_status(page, site):
    site.serve()
    session, chosen = f"{site.url}/api/v1/session", "a long password of my own"
    assert page.request.post(session, data={"username": "admin", "password": site.first_password}).ok
    change = {"current_password": site.first_password, "new_password": chosen}
    assert page.request.put(f"{site.url}/api/v1/me/password", data=change, headers={"X-Requested-With": "test"}).ok
    page.goto(f"{site.url}/status")


def part(page, title):
    return page.get_by_role("list", name="Parts of Diskscape").get_by_role("listitem").filter(has_text=title).first


def test_it_names_the_cure_for_a_missing_worker_and_turns_green_by_itself(page, tmp_path, redis):
    with ForkedInstallation(tmp_path, redis_url=redis.url) as site:
        open_status(page, site)
        expect(page.get_by_text("Diskscape is not working fully.")).to_be_visible()
        expect(part(page, "Worker and beat")).to_contain_text("Start diskscape worker and diskscape beat")

        site.start("worker")
        site.start("beat")
        wait_for(lambda: page.request.get(f"{site.url}/api/v1/status").json()["state"] == "ok")

        expect(page.get_by_text("Diskscape is working.")).to_be_visible()
        expect(part(page, "Alerts")).to_contain_text("Nobody is told of a new problem.")

        page.route("**/api/v1/status", lambda route: route.fulfill(status=404, json={"detail": "Gone."}))
        expect(page.get_by_text("Diskscape does not answer properly.")).to_be_visible()
        expect(page.get_by_text("Diskscape is working.")).to_be_hidden()
