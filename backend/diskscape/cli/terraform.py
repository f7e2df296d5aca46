"""`diskscape check --terraform`: checks a plan against a capture, or against the hosts of a server."""

import json
from pathlib import Path

from diskscape.cli.files import opened
from diskscape.cli.remote import NoAnswer, Remote
from diskscape.core.change.terraform import check_host, check_new_vms, tags_needed
from diskscape.core.cost.terraform import bill_after
from diskscape.core.model import gaps
from diskscape.core.model.levels import Status
from diskscape.core.model.prices import Prices
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.sources.capture.text import printable
from diskscape.core.sources.parsing import Json
from diskscape.core.sources.terraform.attributes import Needed, stripped
from diskscape.core.sources.terraform.changes import plan_for
from diskscape.core.sources.terraform.document import LARGEST_PLAN, UnusablePlan, plan_in
from diskscape.core.sources.terraform.plan import TerraformPlan
from diskscape.core.views import check_view
from diskscape.core.views.cost import cost_view
from diskscape.core.views.terraform import plan_check, remark_on
from diskscape.core.views.terraform_text import as_markdown, as_text

_STATUSES: dict[str, Status] = {"critical": "critical", "warning": "warning", "passed": "ok", "unrelated": "ok"}


def against_capture(path: Path, inputs: RuleInput, name: str, output: str, prices: Prices | None) -> Status:
    policy, vm_id = inputs.policy.policy, inputs.host.vm.resource_id
    plan = TerraformPlan(_read(path), tags_needed(policy))
    host = check_host(name, inputs, plan_for(plan, inputs.host, vm_id))
    lacking = []
    if not vm_id and (plan.changed_vms or plan.loose_disks):
        gap = gaps.AZURE_UNKNOWN("the capture has no resource id, so it is not known whether the plan changes this VM")
        lacking.append(remark_on(name, gap._replace(next_step="Add the VM's metadata or `az vm show` to the capture.")))
    check = plan_check(plan, [host, *check_new_vms(plan, inputs.now, policy)], lacking, prices)
    if output == "json":
        after = host.effect.after
        cost = {"cost": cost_view(bill_after(host.effect), prices)} if prices else {}
        print(json.dumps({**vars(check_view(after, name)), "change": check, **cost}, default=vars, indent=2))
    else:
        print(as_markdown(check) if output == "markdown" else as_text(check))
    return _STATUSES.get(check.result, "unknown")


def against_server(path: Path, remote: Remote, output: str) -> Status:
    plan = _read(path)
    try:
        keep = remote.get("/terraform/attributes")
        body = json.dumps(stripped(plan, Needed(keep["shapes"], keep["types"])), separators=(",", ":"))
        answer = remote.post("/terraform/checks", body.encode())
        check = answer["change"]
        text = json.dumps({"change": check}, indent=2) if output == "json" else answer[output]
        status = _STATUSES.get(check["result"], "unknown")
    except (LookupError, TypeError, AttributeError):
        raise NoAnswer("the answer does not come from a Diskscape server") from None
    print(*map(printable, str(text).split("\n")), sep="\n")
    return status


def _read(path: Path) -> Json:
    try:
        with opened(path) as file:
            return plan_in(file.read(LARGEST_PLAN + 1))
    except OSError as error:
        raise UnusablePlan(f"{path} cannot be read: {error.strerror or error}") from None
