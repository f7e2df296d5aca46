"""Checks a Terraform plan against hosts. The command line gives it one, and the server those that the plan names."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from diskscape.core.assemble.disk_sets import USE_TAGS
from diskscape.core.assemble.signs import ENVIRONMENT_TAGS
from diskscape.core.change.effect import Effect, applied, effect_of, empty_vm
from diskscape.core.model.signs import DATABASE_TAGS, SID_TAGS, TIER_TAGS
from diskscape.core.policy.model import HostPolicy, Policy
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.sources.terraform.changes import HostPlan, new_vm, plan_for_new
from diskscape.core.sources.terraform.plan import TerraformPlan


class CheckedHost(NamedTuple):
    name: str
    plan: HostPlan
    effect: Effect
    is_new: bool = False


def tags_needed(policy: Policy) -> tuple[str, ...]:
    """Those that tell the system of a new VM and the roles of its disks."""
    own = (*policy.discovery.sid_tags, *policy.discovery.environment_tags)
    return (*SID_TAGS, *TIER_TAGS, *DATABASE_TAGS, *ENVIRONMENT_TAGS, *USE_TAGS, *own)


def check_host(name: str, inputs: RuleInput, plan: HostPlan) -> CheckedHost:
    return CheckedHost(name, plan, effect_of(applied(inputs, plan.present), plan.planned))


def check_new_vms(plan: TerraformPlan, now: datetime, policy: Policy) -> Iterator[CheckedHost]:
    for resource in plan.new_vms:
        vm, found = new_vm(resource), plan_for_new(plan, resource)
        inputs = empty_vm(vm, now, HostPolicy(policy))
        if not ((sign := inputs.host.sign) or found.planned.added):
            continue  # Such as a jump host: it has no sign of SAP, and no disk that could hold a database.
        if sign and sign.environment:
            inputs = replace(inputs, policy=HostPolicy(policy, environments=dict.fromkeys(sign.sids, sign.environment)))
        yield CheckedHost(vm.name or resource.address, found, effect_of(inputs, found.planned), is_new=True)
