from playwright.sync_api import expect


def test_the_load_of_a_host_without_an_agent_fills_in_from_azure_monitor(admin, demo):
    hosts = admin.request.get(f"{demo.url}/api/v1/hosts?limit=100").json()["items"]
    [host] = (each["id"] for each in hosts if each["name"] == "lwpdb01")

    admin.goto(f"{demo.url}/hosts/{host}?tab=load&hours=1")

    expect(admin.get_by_text("From Azure Monitor.")).to_be_visible(timeout=30_000)
    expect(admin.get_by_text("Diskscape is asking Azure Monitor")).to_be_hidden()
