import json

from playwright.sync_api import expect

from diskscape.core.change.terraform import tags_needed
from diskscape.core.policy.model import Policy
from diskscape.core.sources.terraform.attributes import needed, stripped
from diskscape.demo.terraform import resources_of
from tests.support.judging import FIXTURES, ase


def test_the_example_is_blocked_and_an_upload_is_stripped_first(signed_in, demo):
    def upload(data):
        signed_in.locator("input[type=file]").set_input_files(
            {"name": "plan.json", "mimeType": "text/plain", "buffer": data}
        )

    signed_in.goto(f"{demo.url}/terraform")
    signed_in.get_by_role("button", name="Check an example").click()
    expect(signed_in.get_by_text("This plan opens or worsens 2 critical findings")).to_be_visible()
    expect(signed_in.get_by_role("region", name="destroys or detaches")).to_contain_text("/hana/data")

    plan = json.loads((FIXTURES / "terraform/plan.json").read_text())
    plan["resource_changes"] += resources_of(ase(), {"vm": {"tags": {"SAP SID": "PRD", "key": "made-up-secret"}}})
    with signed_in.expect_request("**/terraform/checks") as sent:
        upload(json.dumps(plan).encode("utf-16"))
    assert sent.value.post_data_json == stripped(plan, needed(tags_needed(Policy())))
    expect(signed_in.get_by_text("so nothing was checked")).to_be_visible()

    upload((FIXTURES / "terraform/state.json").read_bytes())
    expect(signed_in.get_by_text("This is a Terraform state")).to_be_visible()
