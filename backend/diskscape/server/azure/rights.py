"""The rights without which a sweep still succeeds. A 403 costs one feature, and the Azure page names its actions."""

from typing import Literal, NamedTuple

from sqlalchemy.orm import Session

from diskscape.server.db.azure import Subscription

Feature = Literal["sap-center", "activity-log", "metrics"]
SAP_TIERS = ("application", "central", "database")
_SAP_SYSTEMS = "Microsoft.Workloads/sapVirtualInstances"


class Right(NamedTuple):
    cost: str
    actions: tuple[str, ...]


RIGHTS: dict[Feature, Right] = {
    "sap-center": Right(
        "Azure Center for SAP solutions, so VMs that only it knows are not found",
        (f"{_SAP_SYSTEMS}/read", *(f"{_SAP_SYSTEMS}/{tier}Instances/read" for tier in SAP_TIERS)),
    ),
    "activity-log": Right(
        "the Activity Log, so Diskscape cannot say who made a change", ("Microsoft.Insights/eventtypes/values/read",)
    ),
    "metrics": Right(
        "Azure Monitor's metrics, so hosts without a sampler show no load", ("Microsoft.Insights/metrics/read",)
    ),
}


def note(db: Session, subscription_id: str, feature: Feature, *, is_refused: bool) -> None:
    """Call it after a 403, and after each success."""
    row = db.get(Subscription, subscription_id)
    if row and (feature in row.refused) != is_refused:
        db.refresh(row, with_for_update=True)
        row.refused = sorted({*row.refused, feature} if is_refused else set(row.refused) - {feature})


def refusal(feature: Feature) -> str:
    cost, actions = RIGHTS[feature]
    return (
        f"Azure refused (403) to read {cost}. To restore it, grant {', '.join(actions)}. "
        "The role in deploy/azure/role.json has all that is needed."
    )


def missing(subscription: Subscription) -> list[str]:
    return [refusal(feature) for feature in RIGHTS if feature in (subscription.refused or ())]
